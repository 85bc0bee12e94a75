// Time, reports of changes, and the hooks that faults use.
#include <gmock/gmock.h>

#include "redis/driver.hpp"

namespace idemsim::redis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

constexpr Options kEitherWay[] = {{}, {.watch = true, .undo = true}};

TEST(RedisExpiry, AKeyLivesThroughItsLastMillisecond) {
  Driver redis;
  for (const Options options : kEitherWay) {
    redis.reset(options);
    redis("SET k v PX 100");
    redis.now += 100ms;
    EXPECT_EQ(redis("GET k"), "v");
    EXPECT_EQ(redis.store->stored_bytes(redis.now), 2);
    redis.now += 1ms;
    EXPECT_EQ(redis.store->stored_bytes(redis.now), 0);
    EXPECT_EQ(redis("GET k"), "(nil)");
    EXPECT_FALSE(redis.wrote);
  }
}

TEST(RedisExpiry, AClockThatJumpsBackExtendsLiveKeysAndRevivesNone) {
  Driver redis;
  for (const Options options : kEitherWay) {
    redis.reset(options);
    redis("SET short v PX 10");
    redis("SET long v PX 100");
    redis.store->expire(kWallStart + 50ms);
    EXPECT_EQ(redis("PTTL long"), "100");
    EXPECT_EQ(redis("GET short"), "(nil)");
  }
}

TEST(RedisExpiry, IsForeseenAndReportedInOrder) {
  Driver redis;
  for (const char* line : {"SET c v PX 5", "SET b v PX 9", "SET a v PX 9", "PEXPIRE c 20"}) {
    redis(line);
  }
  redis.events();
  EXPECT_EQ(redis.store->next_expiry(), kWallStart + 10ms);
  redis.store->expire(kWallStart + 1s);
  EXPECT_THAT(redis.events(), ElementsAre("expired a", "expired b", "expired c"));
  EXPECT_EQ(redis.store->next_expiry(), std::nullopt);
}

TEST(RedisChanges, AreReportedOnceAKeyForEachCommand) {
  Driver redis;
  redis("MSET b 1 a 1");
  EXPECT_THAT(redis.events(), ElementsAre("created a", "created b"));
  redis.eval(
      "for _, c in ipairs{{'del','a'}, {'incr','b'}, {'incr','b'}, {'incr','c'}, "
      "{'del','c'}} do redis.call(unpack(c)) end");
  EXPECT_THAT(redis.events(), ElementsAre("deleted a", "updated b"));
  for (const char* line : {"GET b", "SETNX b 1", "DEL a", "HDEL h f", "PERSIST b"}) redis(line);
  EXPECT_THAT(redis.events(), IsEmpty());
}

TEST(RedisFailover, RestoresTheStateAfterAnyWrite) {
  const Words writes = {"SET s a PX 50", "HSET h f 1 g 2", "RPUSH l a b c", "ZADD z 1 a 2 b",
                        "SADD t a b",    "HINCRBY h f 1",  "RENAME h i",    "HDEL i f g",
                        "LREM l 0 b",    "ZADD z 3 a",     "SET l x",       "FLUSHALL"};
  Driver redis;
  for (std::size_t kept = 0; kept <= writes.size(); ++kept) {
    redis.reset();
    Words expected;
    for (std::size_t i = 0; i < writes.size(); ++i) {
      redis(writes[i]);
      redis("GET s");
      if (i + 1 == kept) expected = redis.contents();
    }
    redis.store->keep_writes(kept, redis.now);
    EXPECT_EQ(redis.contents(), expected) << kept;
  }
}

TEST(RedisFailover, NumbersLaterWritesFromWhatWasKept) {
  Driver redis;
  for (int i = 0; i < 3; ++i) redis("INCR n");
  redis.store->keep_writes(1, redis.now);
  redis("INCRBY n 10");
  redis("INCRBY n 100");
  redis.store->keep_writes(2, redis.now);
  EXPECT_EQ(redis("GET n"), "11");
}

TEST(RedisFailover, RevivesOnlyKeysWhoseTimeHasNotPassed) {
  Driver redis;
  for (const char* line : {"SET a v PX 10", "SET b v PX 100", "DEL a b", "SET c v"}) redis(line);
  redis.events();
  redis.now += 50ms;
  redis.store->keep_writes(2, redis.now);
  EXPECT_THAT(redis.events(), ElementsAre("created b", "deleted c"));
  EXPECT_EQ(redis.store->next_expiry(), kWallStart + 101ms);
}

TEST(RedisEviction, RemovesOneKeyAndReportsIt) {
  Driver redis;
  for (const char* line : {"SET b v EX 1", "SET kept v", "SET a v EX 2"}) redis(line);
  redis.events();
  redis.store->evict("a");
  EXPECT_THAT(redis.events(), ElementsAre("deleted a"));
  EXPECT_EQ(redis("EXISTS a b kept"), "2");
}

TEST(RedisReadOnly, RefusesWritesFromCommandsAndScripts) {
  Driver redis;
  redis("SET k v");
  redis.store->set_read_only(true);
  EXPECT_THAT(redis("DEL k"), StartsWith("(error) READONLY"));
  EXPECT_THAT(redis.eval("redis.call('del', 'k')"), StartsWith("(error) READONLY"));
  EXPECT_EQ(redis.eval("return redis.call('get', 'k')"), "v");
  redis.store->set_read_only(false);
  EXPECT_EQ(redis("DEL k"), "1");
}

}  // namespace
}  // namespace idemsim::redis
