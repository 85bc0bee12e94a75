// What only the model does: runs, refusals, limits and dumps. tests/live_sql holds it to
// PostgreSQL.
#include <array>
#include <optional>
#include <stdexcept>

#include <gmock/gmock.h>

#include "idemsim/sim/errors.hpp"
#include "sql/sessions.hpp"

namespace idemsim::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class SqlModel : public testing::Test {
 protected:
  SqlModel() {
    database_->set_up("CREATE TABLE t (id serial PRIMARY KEY, s text)", {});
    database_->set_up("INSERT INTO t (s) VALUES ($1)",
                      std::array{Value::of_text(
                          std::string("the first row, whose text is not kept by the caller"))});
  }
  Sessions start() { return {*database_, arena_}; }

  Arena arena_;
  std::unique_ptr<Database> database_ = make_model(arena_);
};

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_F(SqlModel, EveryRunStartsFromTheSetUp) {
  for (int run = 0; run < 3; ++run) {
    Sessions sessions = start();
    EXPECT_EQ(database_->next_deadline(), std::nullopt);
    EXPECT_EQ(sessions.run(1, "SELECT * FROM t"),
              "id=1 s='the first row, whose text is not kept by the caller'");
    EXPECT_EQ(sessions.run(1, "INSERT INTO t (s) VALUES ('b') RETURNING id"), "id=2");
    EXPECT_EQ(sessions.run(1, "INSERT INTO t VALUES (1, 'c')"), "ERROR 23505");
    EXPECT_EQ(sessions.run(1, "BEGIN ISOLATION LEVEL REPEATABLE READ"), "BEGIN");
    EXPECT_EQ(sessions.run(1, "DELETE FROM t"), "DELETE 2");
    EXPECT_EQ(sessions.run(2, "DELETE FROM t"), "waits");
  }
}

TEST_F(SqlModel, SetUpReportsPostgresMessage) {
  const auto set_up = [&](const char* script) {
    return [this, script] { database_->set_up(script, {}); };
  };
  EXPECT_THAT(set_up("INSERT INTO t VALUES (1)"),
              ThrowsMessage<InputError>(HasSubstr("unique constraint \"t_pkey\"")));
  EXPECT_THAT(set_up("CREATE TABEL u ()"),
              ThrowsMessage<InputError>(HasSubstr("syntax error at or near \"TABEL\"")));
  EXPECT_THAT(set_up("BEGIN; DELETE FROM t"),
              ThrowsMessage<InputError>(HasSubstr("leaves a transaction open")));
  EXPECT_EQ(start().run(1, "SELECT count(*) FROM t"), "count=1");
}

TEST_F(SqlModel, PrepareGoesByTextAndNotByAddress) {
  start();
  std::string text = "SELECT 1";
  const Statement& first = database_->prepare(text);
  EXPECT_EQ(&database_->prepare("SELECT 1"), &first);
  text.back() = '2';
  EXPECT_EQ(database_->prepare(text).text, "SELECT 2");
  EXPECT_EQ(first.hash, hash_text("SELECT 1"));
  EXPECT_EQ(database_->prepare("ROLLBACK TO Here").savepoint, "here");
}

TEST_F(SqlModel, PlansAreDroppedBetweenRunsWhenThereAreMany) {
  for (int run = 0; run < 2; ++run) {
    Sessions sessions = start();
    for (int i = 0; i < 4200; ++i)
      ASSERT_EQ(sessions.run(1, fmt::format("SELECT '{}' a", i)), fmt::format("a='{}'", i));
  }
}

TEST_F(SqlModel, DumpShowsTheNewestVersionsAndWhyOthersWait) {
  Sessions sessions = start();
  sessions.run(1, "INSERT INTO t (s) VALUES ('b'), ('c'), ('d'), ('e')");
  sessions.run(1, "DELETE FROM t WHERE id = 5");
  sessions.run(1, "BEGIN");
  sessions.run(1, "UPDATE t SET s = NULL WHERE id = 1");
  sessions.run(1, "DELETE FROM t WHERE id = 2");
  sessions.run(1, "SELECT FROM t WHERE id = 3 FOR SHARE");
  EXPECT_THAT(database_->dump(), ElementsAre(StateEntry{"t #1", "id=1 s=NULL", "uncommitted"},
                                             StateEntry{"t #2", "id=2 s='b'", "delete uncommitted"},
                                             StateEntry{"t #3", "id=3 s='c'", "locked"},
                                             StateEntry{"t #4", "id=4 s='d'"}));
}

TEST_F(SqlModel, StoredBytesCountWhatARunHasCommitted) {
  Sessions sessions = start();
  sessions.run(1, "BEGIN");
  sessions.run(1, "INSERT INTO t (s) VALUES ('abc')");
  EXPECT_EQ(database_->stored_bytes(), 0);
  sessions.run(1, "COMMIT");
  EXPECT_EQ(database_->stored_bytes(), 11);
  sessions.run(1, "DELETE FROM t");
  EXPECT_EQ(database_->stored_bytes(), 0);
}

TEST_F(SqlModel, AnIdIsNotReusedBeforeItsCompletionIsTaken) {
  start();
  const SessionId holder = database_->connect();
  const SessionId waiter = database_->connect();
  Result result;
  database_->execute(holder, database_->prepare("BEGIN"), {}, kWallStart, result);
  database_->execute(holder, database_->prepare("DELETE FROM t"), {}, kWallStart, result);
  ASSERT_FALSE(
      database_->execute(waiter, database_->prepare("DELETE FROM t"), {}, kWallStart, result));
  database_->disconnect(waiter, kWallStart);
  database_->disconnect(holder, kWallStart);
  EXPECT_NE(database_->connect(), waiter);
  EXPECT_EQ(database_->take_completion()->session, waiter);
}

TEST_F(SqlModel, AResultSaysWhatItLacks) {
  start();
  Result result;
  database_->execute(database_->connect(), database_->prepare("SELECT id FROM t"), {}, kWallStart,
                     result);
  EXPECT_EQ(result["id"].integer(), 1);
  EXPECT_THAT([&] { return result["s"]; },
              ThrowsMessage<std::out_of_range>(HasSubstr("no column \"s\"")));
  EXPECT_THAT([&] { return result.at(1, 0); },
              ThrowsMessage<std::out_of_range>(HasSubstr("row 1")));
  EXPECT_THAT([&] { return result["id"].view(); },
              ThrowsMessage<std::logic_error>(HasSubstr("1 is not text")));
}

using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

TEST_F(SqlModel, RefusesStatementsByName) {
  start();
  for (const auto& refusal :
       Refusals{{"BEGIN ISOLATION LEVEL SERIALIZABLE", "SERIALIZABLE"},
                {"SET default_transaction_isolation = serializable", "SERIALIZABLE"},
                {"BEGIN READ ONLY", "READ ONLY"},
                {"COMMIT AND CHAIN", "AND CHAIN"},
                {"PREPARE TRANSACTION 'x'", "prepared transactions"},
                {"SET search_path = x", "setting search_path"},
                {"SET lock_timeout = '100us'", "'100us'"},
                {"SELECT * FROM t, t u", "joins"},
                {"SELECT * FROM t JOIN t u USING (id)", "joins"},
                {"UPDATE t SET s = '' FROM t u", "UPDATE ... FROM"},
                {"DELETE FROM t WHERE id IN (SELECT 1)", "subqueries"},
                {"INSERT INTO t SELECT 1", "INSERT ... SELECT"},
                {"INSERT INTO t VALUES (1) LIMIT 0", "limit_count"},
                {"WITH x AS (SELECT 1) SELECT 1", "WITH"},
                {"SELECT 1 UNION SELECT 2", "UNION"},
                {"SELECT DISTINCT s FROM t", "DISTINCT"},
                {"SELECT s FROM t GROUP BY s", "GROUP BY"},
                {"SELECT count(DISTINCT s) FROM t", "DISTINCT"},
                {"SELECT count(*) OVER () FROM t", "window functions"},
                {"SELECT * FROM t FOR KEY SHARE", "FOR KEY SHARE"},
                {"SELECT * FROM t ORDER BY id FETCH FIRST ROW WITH TIES", "WITH TIES"},
                {"SELECT * FROM t WHERE s LIKE 'a'", "LIKE"},
                {"SELECT xmax FROM t", "system column xmax"},
                {"SELECT random()", "function random"},
                {"SELECT pg_advisory_lock(1)", "function pg_advisory_lock"},
                {"SELECT 1.5", "'1.5'"},
                {"SELECT interval '1 month'", "'1 month'"},
                {"SELECT interval '1' hour", "modifier"},
                {"SELECT CURRENT_DATE", "CURRENT_DATE"},
                {"SELECT '{}'::jsonb", "type jsonb"},
                {"LOCK TABLE t", "LOCK TABLE"},
                {"CREATE TABLE u (a int)", "CREATE during a run"}}) {
    EXPECT_THAT([&] { database_->prepare(refusal.first); },
                ThrowsMessage<Unsupported>(
                    testing::ContainsRegex(fmt::format("{}.*, in: ", refusal.second))));
  }
}

TEST(SqlSchema, RefusesDefinitionsByName) {
  for (const auto& refusal :
       Refusals{{"CREATE TABLE u (a numeric)", "type numeric"},
                {"CREATE TABLE u (a int[])", "arrays"},
                {"CREATE TABLE u (a int REFERENCES u)", "foreign keys"},
                {"CREATE TABLE u (a int UNIQUE DEFERRABLE)", "DEFERRABLE"},
                {"CREATE TABLE u (a int, UNIQUE (a) DEFERRABLE)", "DEFERRABLE"},
                {"CREATE TABLE u (a int UNIQUE NULLS NOT DISTINCT)", "NULLS NOT DISTINCT"},
                {"CREATE TABLE u (a text COLLATE \"C\")", "COLLATE"},
                {"CREATE TABLE u (a int GENERATED ALWAYS AS (1) STORED)", "GENERATED"},
                {"CREATE TABLE u (a int) PARTITION BY RANGE (a)", "partspec"},
                {"CREATE TEMP TABLE u (a int)", "temporary"},
                {"CREATE TABLE u (a int); CREATE UNIQUE INDEX ON u (a) WHERE a > 0",
                 "partial unique indexes"},
                {"ALTER TABLE u ADD b int", "ALTER TABLE"}}) {
    Arena arena;
    EXPECT_THAT([&] { make_model(arena)->set_up(refusal.first, {}); },
                ThrowsMessage<Unsupported>(HasSubstr(refusal.second)));
  }
}

TEST_F(SqlModel, RefusesTextPastItsLimits) {
  Sessions sessions = start();
  for (const std::string& text :
       {"SELECT '" + std::string(300'000, 'x') + "'", "SELECT 1" + repeated("+1", 100'000),
        "SELECT " + repeated("(", 50'000), "SELECT 1, 1" + repeated(" UNION SELECT 1, 1", 10'000),
        "SELECT " + repeated("(", 200) + "1" + repeated(repeated("+1", 100) + ")", 200),
        "SELECT " + repeated("nullif(", 40) + "1" + repeated(", 1)", 40)}) {
    EXPECT_THAT([&] { database_->prepare(text); },
                ThrowsMessage<InputError>(HasSubstr("over the limit")))
        << text.substr(0, 30);
  }
  EXPECT_EQ(sessions.run(1, "SELECT 1" + repeated("+1", 240) + " a"), "a=241");
  EXPECT_EQ(sessions.run(1, "SELECT " + repeated("NOT ", 490) + "true a"), "a=true");
  EXPECT_EQ(sessions.run(1, "INSERT INTO t (s) VALUES ('')" + repeated(", ('')", 5000)),
            "INSERT 5001");
}

}  // namespace
}  // namespace idemsim::sql
