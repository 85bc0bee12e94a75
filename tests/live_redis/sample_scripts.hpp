// Scripts for the differential tests. Each gets one key, a name and a number of milliseconds.
#pragma once

#include "redis/driver.hpp"

namespace idemsim::redis {

inline Words sample_scripts() {
  return {
      // Locks, records and rate limits.
      R"(if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end
         return 0)",
      R"(if redis.call('exists', KEYS[1]) == 0 or redis.call('hexists', KEYS[1], ARGV[1]) == 1 then
           redis.call('hincrby', KEYS[1], ARGV[1], 1)
           redis.call('pexpire', KEYS[1], ARGV[2])
           return nil
         end
         return redis.call('pttl', KEYS[1]))",
      R"(if redis.call('hexists', KEYS[1], ARGV[1]) == 0 then return nil end
         if redis.call('hincrby', KEYS[1], ARGV[1], -1) > 0 then return 0 end
         redis.call('del', KEYS[1])
         return redis.call('publish', 'news', 0))",
      R"(local t = redis.call('time')
         local now = t[1] * 1000 + t[2] / 1000
         redis.call('zremrangebyscore', KEYS[1], 0, now - 100)
         redis.call('zadd', KEYS[1], now, ARGV[1])
         return redis.call('zrange', KEYS[1], 0, -1, 'withscores'))",
      "return redis.call('set', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])",
      "redis.call('set', KEYS[1], cjson.encode{name = ARGV[1], list = {1, 2.5}, no = cjson.null})",
      "return {redis.call('publish', 'orders', 1), redis.call('publish', 'news', 2)}",
      "redis.call('incr', 'b') redis.call('del', 'b') return redis.call('type', KEYS[1])",

      // Conversions.
      "return {1, -3.7, 'a', true, false, {2, {}}, {ok = 'fine'}, {err = 'MY bad'}, nil, 3}",
      "return {1234567890123456789, 1e30, 0/0, tostring(1e15), redis.call('echo', 0.1)}",
      "return {redis.call('echo', 1e17), redis.call('echo', -7), redis.call('echo', 1/0)}",
      "return {type(redis.pcall('get', KEYS[1])), redis.call('mget', KEYS[1], 'none')}",
      "return {redis.pcall('hgetall', KEYS[1]), redis.pcall('lpop', 'none', 1)}",
      "return {redis.status_reply(ARGV[1]), redis.error_reply(ARGV[1]), redis.status_reply()}",
      R"(return {redis.error_reply('-MY bad\r\n'), {ok = 'a\nb'}, {err = 1}, pairs})",
      "return {redis.sha1hex(ARGV[1]), redis.replicate_commands(), redis.log(redis.LOG_DEBUG, 1)}",

      // Errors.
      "return redis.call('incr', KEYS[1]) +\n redis.call('hlen', KEYS[1])",
      "return {redis.pcall('nosuch'), redis.pcall('get'), redis.pcall(), redis.pcall('get', {})}",
      "return {redis.pcall('multi'), redis.pcall('eval', '', 0), redis.pcall('client', 'x')}",
      "return {pcall(redis.call, 'lpush', KEYS[1], 1)}",
      "return {select(2, pcall(error, {1})), xpcall(redis.call, function(e) return e.err end)}",
      "error(ARGV[1])",
      "error(redis.error_reply('MY bad'))",
      "error()",
      "return ARGV[1] + 1",
      "return nosuch",
      "x = 1",
      "redis.call = 1",
      "return redis.nosuch()",
      "return redis.sha1hex()",
      "return (",
      "return ('x'):rep()",

      // Libraries.
      R"(local t = cjson.decode('{"a": [1, null, "\\u00e9"], "b": 1e2}')
         return {t.a[2] == cjson.null, t.a[3], t.b, cjson.encode(t), cjson.encode{}})",
      "return {pcall(cjson.decode, ARGV[1])}",
      "return cjson.encode{2^53, 0.1, '/', ARGV[1]}",
      R"(local t = {}
         for k, v in pairs{a = 1, b = 2, c = 3, 4} do table.insert(t, k .. v) end
         return {table.concat(t), next{}, unpack(t)})",
      "return {ARGV[1]:find('%s'), ARGV[1]:gsub('%w', '%0%0'), ('%5.1f'):format(ARGV[2])}",
      "math.randomseed(7) return {math.random(100), math.random(5, 9), math.random() * 1e6}",
      R"(local packed = struct.pack('Bc0I', #ARGV[1], ARGV[1], 7)
         return {packed, struct.unpack('Bc0I', packed)})",
      R"(local packed = struct.pack('>hd<lsf c2', -2, 0.5, 2^40, ARGV[1], 3, 'abc')
         return {packed, struct.size('bHx'), struct.unpack('>hd<lsf c2', packed)})",
      "return {struct.unpack('i3', ARGV[1])}",
  };
}

}  // namespace idemsim::redis
