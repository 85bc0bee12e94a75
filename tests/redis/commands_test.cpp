// What the differential tests cannot check, and the facts that strategies lean on most.
#include <stdexcept>

#include <gmock/gmock.h>

#include "idemsim/sim/errors.hpp"
#include "redis/driver.hpp"

namespace idemsim::redis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::ThrowsMessage;

TEST(RedisStrings, ALockIsTakenOnceAndReleasedOnlyByItsHolder) {
  Driver redis;
  EXPECT_EQ(redis("SET lock a NX PX 3000"), "OK");
  EXPECT_EQ(redis("set lock b nx px 3000"), "(nil)");
  EXPECT_FALSE(redis.wrote);
  EXPECT_EQ(redis("DELEX lock IFEQ b"), "0");
  EXPECT_EQ(redis("DELEX lock IFNE a"), "0");
  EXPECT_EQ(redis("DelEx lock IfEq a"), "1");
  EXPECT_TRUE(redis.wrote);
  EXPECT_EQ(redis("DELEX lock IFNE a"), "0");
}

TEST(RedisStrings, SetComparesWithTheCurrentValue) {
  Driver redis;
  EXPECT_EQ(redis("SET k 1 IFEQ 0"), "(nil)");
  EXPECT_EQ(redis("SET k 1 IFNE 0"), "OK");
  EXPECT_EQ(redis("SET k 2 IFEQ 0 GET"), "1");
  EXPECT_EQ(redis("SET k 2 IFEQ 1 PX 5"), "OK");
  EXPECT_EQ(redis("SET k 3 IFEQ 2 NX"), "(error) ERR syntax error");
  EXPECT_THAT(redis.contents(), ElementsAre("k=2 until 5"));
}

TEST(RedisStrings, SetClearsTheTtlUnlessToldToKeepIt) {
  Driver redis;
  redis("SET k a EX 5");
  redis("SET k b KEEPTTL");
  EXPECT_EQ(redis("PTTL k"), "5000");
  redis("SET k c");
  EXPECT_EQ(redis("PTTL k"), "-1");
}

TEST(RedisKeys, ThatDifferInAnyOneByteAreDistinct) {
  Driver redis;
  for (std::size_t size = 1; size <= 40; ++size) {
    for (std::size_t at = 0; at <= size; ++at) {
      std::string key(size, 'a');
      if (at < size) key[at] = 'b';
      ASSERT_EQ(redis("INCR " + key), "1") << key;
    }
  }
}

TEST(RedisKeys, ScanVisitsEachKeyOnceWhileOthersComeAndGo) {
  Driver redis;
  for (int i = 0; i < 1000; ++i) redis("SET old" + std::to_string(i) + " v");
  Words seen;
  std::string cursor = "0";
  do {
    const Reply page = redis.execute({"SCAN", cursor, "MATCH", "old*"});
    cursor = page.items()[0].text();
    for (const Reply& key : page.items()[1].items()) {
      seen.push_back(key.text());
      redis("DEL " + key.text());
    }
    redis("SET new" + cursor + " v");
  } while (cursor != "0");
  EXPECT_EQ(seen.size(), 1000);
  EXPECT_EQ(redis("KEYS old*"), "[]");
}

TEST(RedisCommands, ThatOnlyTheModelLacksAreRefusedByName) {
  Driver redis;
  for (const auto& refused : {std::pair{"xadd s * a b", "XADD"},
                              {"BLPOP list 0", "BLPOP"},
                              {"client kill id 1", "CLIENT KILL"},
                              {"GEORADIUSBYMEMBER_RO a b c d", "GEORADIUSBYMEMBER_RO"},
                              {"SELECT 1", "SELECT 1"},
                              {"SET k v IFDEQ 0", "IFDEQ"}}) {
    EXPECT_THAT([&] { redis(refused.first); },
                ThrowsMessage<Unsupported>(HasSubstr(refused.second)));
  }
  EXPECT_EQ(redis("NOPE a"), "(error) ERR unknown command 'NOPE', with args beginning with: 'a' ");
  EXPECT_THAT(redis("client|id"), StartsWith("(error) ERR unknown command"));
}

TEST(RedisConnections, AnswerWhatClientsOpenWith) {
  Driver redis;
  EXPECT_THAT(redis("HELLO 3 SETNAME shop"), HasSubstr("proto, 3"));
  EXPECT_EQ(redis.sessions[0].protocol, 3);
  EXPECT_EQ(redis("CLIENT GETNAME"), "shop");
  EXPECT_EQ(redis("CLIENT SETINFO LIB-NAME ioredis"), "OK");
  EXPECT_EQ(redis("CLIENT NO-TOUCH on"), "OK");
  EXPECT_NE(redis("CLIENT ID"), redis("CLIENT ID", 1));
  EXPECT_THAT(redis("INFO"), HasSubstr("\r\nloading:0\r\n"));
  EXPECT_EQ(redis("INFO replication"), "# Replication\r\nrole:master\r\nconnected_slaves:0\r\n");
  EXPECT_EQ(redis("COMMAND"), "[]");
  EXPECT_EQ(redis("COMMAND DOCS"), "[]");
  EXPECT_EQ(redis("COMMAND COUNT"), "0");
  EXPECT_EQ(redis("COMMAND INFO get"), "[(nil)]");
  EXPECT_EQ(redis("QUIT"), "OK");
}

TEST(RedisConnections, GetTheShapesOfResp3AfterHello) {
  Driver redis;
  for (const char* line : {"HELLO 3", "ZADD z 1.5 a 2 b", "HSET h f v", "SADD s m"}) redis(line);
  EXPECT_EQ(redis("ZRANGE z 0 -1 WITHSCORES"), "[[a, 1.5], [b, 2]]");
  EXPECT_EQ(redis.eval("return redis.call('zrange', 'z', 0, 0, 'withscores')"), "[a, 1.5]");
  EXPECT_EQ(redis.execute({"ZSCORE", "z", "a"}).type(), Reply::Type::kReal);
  EXPECT_EQ(redis.execute({"HGETALL", "h"}).type(), Reply::Type::kMap);
  EXPECT_EQ(redis.execute({"SMEMBERS", "s"}).type(), Reply::Type::kSet);
  EXPECT_EQ(redis.execute({"SUBSCRIBE", "news"}).type(), Reply::Type::kPush);
  EXPECT_EQ(redis("PING"), "PONG");
  EXPECT_EQ(redis("ZPOPMIN z"), "[a, 1.5]");
  EXPECT_EQ(redis("ZPOPMIN z 1"), "[[b, 2]]");
}

TEST(RedisConnections, GetMessagesUntilTheyClose) {
  Driver redis;
  redis("SUBSCRIBE news", 1);
  redis("PSUBSCRIBE n*", 2);
  EXPECT_EQ(redis("PUBLISH news hi"), "2");
  EXPECT_THAT(redis.events(),
              ElementsAre("to 1: [message, news, hi]", "to 2: [pmessage, n*, news, hi]"));
  redis.store->close(redis.sessions[1]);
  EXPECT_EQ(redis("PUBLISH news hi"), "1");
  redis.reset();
  EXPECT_EQ(redis("PUBLISH news hi"), "0");
  EXPECT_THAT(redis.events(), IsEmpty());
}

TEST(RedisTransactions, FailIfAWatchedKeyExpires) {
  Driver redis;
  redis.reset({});
  for (const char* line : {"SET k a PX 5", "WATCH k", "MULTI", "SET k b"}) redis(line);
  redis.now += 6ms;
  EXPECT_EQ(redis("EXEC"), "(nil)");
}

TEST(RedisTransactions, EndEvenIfACommandIsRefused) {
  Driver redis;
  for (const char* line : {"MULTI", "INCR n", "SELECT 1"}) redis(line);
  EXPECT_THROW(redis("EXEC"), Unsupported);
  redis("MULTI");
  EXPECT_EQ(redis("EXEC"), "[]");
}

TEST(RedisReplies, ConvertOnlyWhatTheyHold) {
  EXPECT_EQ(Reply::of(Reply::Type::kBulk, "-12").integer(), -12);
  EXPECT_THROW((void)Reply::of(Reply::Type::kBulk, "12a").integer(), std::logic_error);
  EXPECT_THAT([] { (void)Reply().view(); }, ThrowsMessage<std::logic_error>(HasSubstr("(nil)")));
}

}  // namespace
}  // namespace idemsim::redis
