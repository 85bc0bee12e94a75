#include "idemsim/live/process/private_servers.hpp"

#include <cstdlib>
#include <memory>

#include <gmock/gmock.h>
#include <hiredis/hiredis.h>
#include <libpq-fe.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

std::string ask(const PrivateRedis& server, const char* command) {
  const std::unique_ptr<redisContext, decltype(&redisFree)> connection(
      redisConnectUnix(server.socket_path().c_str()), redisFree);
  const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
      static_cast<redisReply*>(redisCommand(connection.get(), command)), freeReplyObject);
  if (!reply) return connection->errstr;
  if (reply->type == REDIS_REPLY_INTEGER) return std::to_string(reply->integer);
  return reply->type == REDIS_REPLY_NIL ? "(nil)" : reply->str;
}

class SqlSession {
 public:
  explicit SqlSession(const PrivatePostgres& server)
      : connection_(PQconnectdb(server.connection_string().c_str()), PQfinish) {}

  void send(const char* sql) { ASSERT_EQ(PQsendQuery(connection_.get(), sql), 1); }
  bool answered() {
    return PQconsumeInput(connection_.get()) == 0 || PQisBusy(connection_.get()) == 0;
  }
  // The last statement's SQLSTATE or first value.
  std::string answer() {
    std::string text;
    while (PGresult* result = PQgetResult(connection_.get())) {
      const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
      text = state != nullptr ? state : PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "";
      PQclear(result);
    }
    return text;
  }
  std::string ask(const char* sql) {
    send(sql);
    return answer();
  }
  void await_waiters(const std::string& count) {
    while (ask("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'") != count) {
    }
  }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

TEST(PrivateRedis, AnswersAndLeavesNothing) {
  std::filesystem::path socket;
  {
    const PrivateRedis redis;
    socket = redis.socket_path();
    EXPECT_EQ(ask(redis, "PING"), "PONG");
  }
  EXPECT_FALSE(exists(socket.parent_path()));
}

TEST(PrivateRedis, ExpiresKeysByTheVirtualClock) {
  PrivateRedis redis({.virtual_clock = true});
  ask(redis, "SET lock a PX 30000");
  redis.set(kWallStart + 30s);
  EXPECT_EQ(ask(redis, "PTTL lock"), "0");
  redis.set(kWallStart + 30s + 1ms);
  EXPECT_EQ(ask(redis, "GET lock"), "(nil)");
}

TEST(PrivateRedis, ReplicatesAcrossAJumpOfTheClock) {
  PrivateRedis master({.virtual_clock = true, .loopback_port = true});
  PrivateRedis replica({.virtual_clock = true, .replica_of = &master});
  master.set(kWallStart + 24h);
  replica.set(kWallStart + 24h);
  ask(master, "SET key value");
  replica.wait_until("copy the key", [&] { return ask(replica, "GET key") == "value"; });
  EXPECT_THAT(ask(replica, "SET key other"), testing::StartsWith("READONLY"));
}

TEST(PrivateRedis, SaysWhatToInstall) {
  const std::string path = std::getenv("PATH");
  setenv("PATH", "/nowhere", 1);
  EXPECT_THAT([] { PrivateRedis{}; }, testing::ThrowsMessage<InputError>(
                                          testing::HasSubstr("apt-get install redis-server")));
  setenv("PATH", path.c_str(), 1);
}

TEST(PrivatePostgres, KeepsTimeByTheVirtualClock) {
  PrivatePostgres postgres({.virtual_clock = true});
  SqlSession first(postgres);
  SqlSession second(postgres);
  SqlSession observer(postgres);
  postgres.set(kWallStart + 1h);
  EXPECT_EQ(first.ask("SELECT now()"), "2026-01-01 01:00:00+00");

  first.ask("SELECT pg_advisory_lock(1)");
  second.ask("SET lock_timeout = '10min'; SELECT pg_advisory_lock(2)");
  second.send("SELECT pg_advisory_lock(1)");
  observer.await_waiters("1");
  postgres.set(kWallStart + 1h + 10min);
  EXPECT_EQ(second.answer(), "55P03");

  first.ask("SET deadlock_timeout = '5min'");
  second.ask("SET deadlock_timeout = '1h'");
  first.send("SELECT pg_advisory_lock(2)");
  second.send("SELECT pg_advisory_lock(1)");
  observer.await_waiters("2");
  EXPECT_FALSE(first.answered());
  postgres.set(kWallStart + 1h + 15min);
  EXPECT_EQ(first.answer(), "40P01");

  observer.send("SELECT 'woke' FROM pg_sleep(7)");
  postgres.wait_until("end its sleep", [&] {
    postgres.set(postgres.clock().wall() + 1s);
    return observer.answered();
  });
  EXPECT_EQ(observer.answer(), "woke");
}

}  // namespace
}  // namespace idemsim::live
