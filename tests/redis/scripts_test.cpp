// The sandbox and its limits. The differential tests hold ordinary scripts to a real Redis.
#include <gmock/gmock.h>

#include "idemsim/sim/errors.hpp"
#include "redis/driver.hpp"

namespace idemsim::redis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

// No pcall may hide a refusal, and the store must work afterwards.
template <class Error>
void expect_refused(Driver& redis, const std::string& script, const std::string& reason) {
  for (const std::string& body :
       {script, "while true do pcall(function() " + script + " end) end",
        "xpcall(function() " + script + " end, function() end) redis.call('set', 'late', 1)"}) {
    EXPECT_THAT([&] { redis.eval(body); }, ThrowsMessage<Error>(HasSubstr(reason))) << body;
    EXPECT_EQ(redis.eval("return redis.call('exists', 'late')"), "0");
  }
}

TEST(RedisScripts, AreForgottenBetweenRunsAndAfterAFailover) {
  Driver redis;
  const std::string sha = redis("SCRIPT LOAD `return 1`");
  EXPECT_EQ(sha, "e0e1f9fabfc9d4800c877a703b823ac0578ff8db");
  EXPECT_EQ(redis("EVALSHA " + sha + " 0"), "1");
  redis.reset();
  EXPECT_THAT(redis("EVALSHA " + sha + " 0"), StartsWith("(error) NOSCRIPT"));
  redis.eval("return 1");
  EXPECT_EQ(redis("SCRIPT EXISTS " + sha), "[1]");
  redis.store->keep_writes(0, redis.now);
  EXPECT_EQ(redis("SCRIPT EXISTS " + sha), "[0]");
}

TEST(RedisScripts, KeepTheWritesMadeBeforeAnErrorOrARefusal) {
  Driver redis;
  EXPECT_THAT(redis.eval("redis.call('set', 'a', 1) error('no')"), StartsWith("(error) ERR"));
  EXPECT_TRUE(redis.wrote);
  EXPECT_THROW(redis.eval("redis.call('set', 'b', 1) redis.call('xlen', 's')"), Unsupported);
  EXPECT_THAT(redis.events(), ElementsAre("created a", "created b"));
}

TEST(RedisScripts, DrawTheSameNumbersInEveryRun) {
  Driver redis;
  const std::string first = redis.eval("return math.random(1000000)");
  EXPECT_NE(redis.eval("return math.random(1000000)"), first);
  redis.reset();
  EXPECT_EQ(redis.eval("return math.random(1000000)"), first);
}

TEST(RedisSandbox, LetsNothingBeLeftBehind) {
  Driver redis;
  for (const char* script : {"x = 1", "_G.x = 1", "redis = nil", "redis.call = nil", "string.x = 1",
                             "cjson.null = 1", "rawset(_G, 'x', 1)", "rawset(math, 'x', 1)",
                             "table.insert(table, 1)", "setmetatable(_G, nil)"}) {
    EXPECT_THAT(redis.eval(script), HasSubstr("Attempt to modify a readonly table")) << script;
  }
  EXPECT_EQ(redis.eval("return getmetatable('') or getmetatable(_G) or getmetatable(redis)"),
            "(nil)");
  redis.eval("ARGV[1] = 'left'");
  EXPECT_EQ(redis.eval("return ARGV"), "[]");
}

TEST(RedisSandbox, HasNoFilesProcessOrDebugger) {
  Driver redis;
  for (const std::string name :
       {"io", "dofile", "loadfile", "require", "package", "debug", "print"}) {
    EXPECT_THAT(redis.eval("return " + name), HasSubstr("nonexistent global variable '" + name));
  }
}

TEST(RedisSandbox, RefusesByNameWhatWouldNotRepeatOrIsNotModelled) {
  Driver redis;
  expect_refused<Unsupported>(redis, "redis.pcall('xadd', 's', '*', 'a', 'b')", "XADD");
  expect_refused<Unsupported>(redis, "os.clock()", "os in scripts");
  expect_refused<Unsupported>(redis, "loadstring('')", "loadstring");
  expect_refused<Unsupported>(redis, "collectgarbage('count')", "collectgarbage");
  expect_refused<Unsupported>(redis, "('').dump(pairs)", "string.dump");
  expect_refused<Unsupported>(redis, "cjson.encode_max_depth(1)", "cjson.encode_max_depth");
  expect_refused<Unsupported>(redis, "tostring({})", "address");
  expect_refused<Unsupported>(redis, "for _ in pairs{a = 1, [{}] = 1} do end", "keys are tables");
  expect_refused<Unsupported>(redis, "next{[next] = 1}", "keys are tables");
  EXPECT_THROW(redis.eval("\x1bLua"), Unsupported);
}

TEST(RedisSandbox, StopsScriptsAtItsLimits) {
  Driver redis;
  const std::string doubling = "local t = {} for i = 1, 60 do t = {t, t} end ";
  expect_refused<InputError>(redis, "while true do end", "10000000 steps");
  expect_refused<InputError>(redis, "local s = 'x' while true do s = s .. s end", "64 MiB");
  expect_refused<InputError>(redis, doubling + "cjson.encode(t)", "64 MiB");
  expect_refused<InputError>(redis, "('a'):find(('a?'):rep(100000))", "1000 bytes");
  EXPECT_THROW(redis.eval("local function spin() while true do end end xpcall(spin, spin)"),
               InputError);
  EXPECT_THROW(redis.eval(doubling + "return t"), InputError);
  EXPECT_THROW(redis.eval("local t = {} t[1] = t return t"), InputError);
  EXPECT_EQ(redis.eval("return (''):rep(2^31 - 1)"), "");
  EXPECT_THAT(redis.eval("local function f() return 1 + f() end f()"), HasSubstr("overflow"));
}

}  // namespace
}  // namespace idemsim::redis
