// The classic anomalies (Berenson and others, 1995; Adya, 1999), and the races of idempotency keys.
#include <optional>

#include <gtest/gtest.h>

#include "live_sql/databases.hpp"

namespace idemsim::sql {
namespace {

using namespace std::chrono_literals;

class Anomaly : public testing::TestWithParam<std::string> {
 protected:
  struct Line {
    int who;
    const char* statement;
    const char* outcome;
  };

  void SetUp() override {
    database_ = GetParam() == "model" ? make_model(arena_) : make_real(arena_);
    database_->set_up(
        "CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20);"
        "CREATE TABLE two (id serial, a int UNIQUE, b int UNIQUE)",
        {});
    sessions_.emplace(*database_, arena_);
  }

  void begin(const char* level, int sessions = 2) {
    for (int who = 1; who <= sessions; ++who) {
      ASSERT_EQ(sessions_->run(who, fmt::format("BEGIN ISOLATION LEVEL {}", level)), "BEGIN");
    }
  }
  void expect(std::initializer_list<Line> lines) {
    for (const auto& [who, statement, outcome] : lines) {
      ASSERT_EQ(sessions_->run(who, statement), outcome) << who << ": " << statement;
    }
  }

  static constexpr const char* kCommitted = "READ COMMITTED";
  static constexpr const char* kRepeatable = "REPEATABLE READ";
  Arena arena_;
  std::unique_ptr<Database> database_;
  std::optional<Sessions> sessions_;
};

INSTANTIATE_TEST_SUITE_P(On, Anomaly, testing::Values("model", "postgres"),
                         [](const auto& test) { return test.param; });

TEST_P(Anomaly, DirtyWriteIsPrevented) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 12 WHERE k = 1", "waits"},
          {1, "UPDATE t SET v = 21 WHERE k = 2", "UPDATE 1"},
          {1, "COMMIT", "COMMIT | 2: UPDATE 1"},
          {2, "UPDATE t SET v = 22 WHERE k = 2", "UPDATE 1"},
          {2, "COMMIT", "COMMIT"},
          {1, "SELECT v FROM t ORDER BY k", "v=12; v=22"}});
}

TEST_P(Anomaly, AbortedReadIsPrevented) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 99 WHERE k = 1", "UPDATE 1"},
          {2, "SELECT v FROM t WHERE k = 1", "v=10"},
          {1, "ROLLBACK", "ROLLBACK"},
          {2, "SELECT v FROM t WHERE k = 1", "v=10"}});
}

TEST_P(Anomaly, IntermediateReadIsPrevented) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 99 WHERE k = 1", "UPDATE 1"},
          {2, "SELECT v FROM t WHERE k = 1", "v=10"},
          {1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {1, "COMMIT", "COMMIT"},
          {2, "SELECT v FROM t WHERE k = 1", "v=11"}});
}

TEST_P(Anomaly, CircularInformationFlowIsPrevented) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 22 WHERE k = 2", "UPDATE 1"},
          {1, "SELECT v FROM t WHERE k = 2", "v=20"},
          {2, "SELECT v FROM t WHERE k = 1", "v=10"}});
}

TEST_P(Anomaly, LostUpdateHappensAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "SELECT v FROM t WHERE k = 1", "v=10"},
          {2, "SELECT v FROM t WHERE k = 1", "v=10"},
          {1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 11 WHERE k = 1", "waits"},
          {1, "COMMIT", "COMMIT | 2: UPDATE 1"}});
}

TEST_P(Anomaly, LostUpdateFailsAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "SELECT v FROM t WHERE k = 1", "v=10"},
          {2, "SELECT v FROM t WHERE k = 1", "v=10"},
          {1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 11 WHERE k = 1", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 40001"}});
}

TEST_P(Anomaly, ReadSkewHappensAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "SELECT v FROM t WHERE k = 1", "v=10"},
          {2, "UPDATE t SET v = 30 - v", "UPDATE 2"},
          {2, "COMMIT", "COMMIT"},
          {1, "SELECT v FROM t WHERE k = 2", "v=10"}});
}

TEST_P(Anomaly, ReadSkewIsPreventedAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "SELECT v FROM t WHERE k = 1", "v=10"},
          {2, "UPDATE t SET v = 30 - v", "UPDATE 2"},
          {2, "COMMIT", "COMMIT"},
          {1, "SELECT v FROM t WHERE k = 2", "v=20"}});
}

TEST_P(Anomaly, PhantomAppearsAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "SELECT k FROM t WHERE v = 30", "no rows"},
          {2, "INSERT INTO t VALUES (3, 30)", "INSERT 1"},
          {2, "COMMIT", "COMMIT"},
          {1, "SELECT k FROM t WHERE v % 3 = 0", "k=3"}});
}

TEST_P(Anomaly, PhantomIsPreventedAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "SELECT k FROM t WHERE v = 30", "no rows"},
          {2, "INSERT INTO t VALUES (3, 30)", "INSERT 1"},
          {2, "COMMIT", "COMMIT"},
          {1, "SELECT k FROM t WHERE v % 3 = 0", "no rows"}});
}

TEST_P(Anomaly, PredicateIsCheckedAgainAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = v + 10", "UPDATE 2"},
          {2, "DELETE FROM t WHERE v = 20", "waits"},
          {1, "COMMIT", "COMMIT | 2: DELETE 0"},
          {3, "SELECT k FROM t WHERE v = 20", "k=1"}});
}

TEST_P(Anomaly, PredicateFailsAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "UPDATE t SET v = v + 10", "UPDATE 2"},
          {2, "DELETE FROM t WHERE v = 20", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 40001"},
          {3, "SELECT k FROM t WHERE v = 20", "k=1"}});
}

TEST_P(Anomaly, CompareAndSetMatchesNothingAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1 AND v = 10", "UPDATE 1"},
          {2, "UPDATE t SET v = 11 WHERE k = 1 AND v = 10", "waits"},
          {1, "COMMIT", "COMMIT | 2: UPDATE 0"}});
}

TEST_P(Anomaly, CompareAndSetFailsAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1 AND v = 10", "UPDATE 1"},
          {2, "UPDATE t SET v = 11 WHERE k = 1 AND v = 10", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 40001"}});
}

TEST_P(Anomaly, InsertIfAbsentThenSeesTheWinnerAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2) ON CONFLICT DO NOTHING", "waits"},
          {1, "COMMIT", "COMMIT | 2: INSERT 0"},
          {2, "SELECT v FROM t WHERE k = 3", "v=1"}});
}

TEST_P(Anomaly, InsertIfAbsentFailsAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2) ON CONFLICT DO NOTHING", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 40001"},
          {2, "SELECT v FROM t WHERE k = 3", "ERROR 25P02"}});
}

TEST_P(Anomaly, UpsertUpdatesTheWinnerAtReadCommitted) {
  begin(kCommitted);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2,
           "INSERT INTO t VALUES (3, 2) ON CONFLICT (k) DO UPDATE SET v = t.v + excluded.v "
           "RETURNING v",
           "waits"},
          {1, "COMMIT", "COMMIT | 2: v=3"}});
}

TEST_P(Anomaly, UpsertFailsAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2,
           "INSERT INTO t VALUES (3, 2) ON CONFLICT (k) DO UPDATE SET v = t.v + excluded.v "
           "RETURNING v",
           "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 40001"}});
}

TEST_P(Anomaly, WriteSkewHappensAtRepeatableRead) {
  begin(kRepeatable);
  expect({{1, "SELECT sum(v) FROM t", "sum=30"},
          {2, "SELECT sum(v) FROM t", "sum=30"},
          {1, "UPDATE t SET v = v - 30 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = v - 30 WHERE k = 2", "UPDATE 1"},
          {1, "COMMIT", "COMMIT"},
          {2, "COMMIT", "COMMIT"},
          {1, "SELECT sum(v) FROM t", "sum=-30"}});
}

TEST_P(Anomaly, InsertIfAbsentPassesARowInItsSnapshot) {
  begin(kRepeatable, 1);
  expect({{1, "INSERT INTO t VALUES (1, 2) ON CONFLICT DO NOTHING", "INSERT 0"}});
}

TEST_P(Anomaly, ARowThatNoLongerMatchesStaysLocked) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 12 WHERE v = 10", "waits"},
          {1, "COMMIT", "COMMIT | 2: UPDATE 0"},
          {1, "SELECT v FROM t WHERE k = 1 FOR UPDATE NOWAIT", "ERROR 55P03"}});
}

TEST_P(Anomaly, DuplicateInsertAbortsTheWholeTransaction) {
  begin(kCommitted);
  expect({{2, "UPDATE t SET v = 0 WHERE k = 1", "UPDATE 1"},
          {3, "SELECT v FROM t WHERE k = 1 FOR UPDATE", "waits"},
          {1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 23505 | 3: v=10"},
          {2, "SELECT 1", "ERROR 25P02"},
          {2, "COMMIT", "ROLLBACK"}});
}

TEST_P(Anomaly, DuplicateInsertSucceedsAfterARollback) {
  begin(kCommitted);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"},
          {1, "ROLLBACK", "ROLLBACK | 2: INSERT 1"}});
}

TEST_P(Anomaly, ASavepointRecoversFromAnError) {
  begin(kCommitted, 1);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {1, "SAVEPOINT s", "SAVEPOINT"},
          {1, "INSERT INTO t VALUES (2, 0)", "ERROR 23505"},
          {2, "SELECT v FROM t WHERE k = 1 FOR SHARE", "waits"},
          {1, "ROLLBACK TO s", "ROLLBACK"},
          {1, "COMMIT", "COMMIT | 2: v=11"}});
}

TEST_P(Anomaly, LockingAMissingRowLocksNothing) {
  begin(kCommitted);
  expect({{1, "SELECT v FROM t WHERE k = 3 FOR UPDATE", "no rows"},
          {2, "SELECT v FROM t WHERE k = 3 FOR UPDATE", "no rows"},
          {1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "SELECT v FROM t WHERE k = 3 FOR UPDATE", "no rows"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 23505"}});
}

TEST_P(Anomaly, OfThreeInsertsOneWaiterWinsWhenTheFirstLeaves) {
  begin(kCommitted, 3);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"},
          {3, "INSERT INTO t VALUES (3, 3)", "waits"}});
  EXPECT_EQ(sessions_->disconnect(1), "gone | 2: INSERT 1");
  expect({{2, "COMMIT", "COMMIT | 3: ERROR 23505"}});
}

TEST_P(Anomaly, OfThreeInsertsBothWaitersFailWhenTheFirstCommits) {
  begin(kCommitted, 3);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"},
          {3, "INSERT INTO t VALUES (3, 3)", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 23505 | 3: ERROR 23505"}});
}

TEST_P(Anomaly, ABlockedStatementCommitsAfterItsClientHasGone) {
  begin(kCommitted, 1);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = v + 1 WHERE k = 1", "waits"}});
  EXPECT_EQ(sessions_->disconnect(2), "gone");
  expect({{1, "COMMIT", "COMMIT | 2: UPDATE 1"}, {1, "SELECT v FROM t WHERE k = 1", "v=12"}});
}

TEST_P(Anomaly, NothingTimesOutByDefault) {
  begin(kCommitted);
  expect({{1, "DELETE FROM t", "DELETE 2"}, {2, "DELETE FROM t", "waits"}});
  EXPECT_EQ(sessions_->pass(720h), "passed");
  EXPECT_EQ(database_->next_deadline(), std::nullopt);
  expect({{1, "ROLLBACK", "ROLLBACK | 2: DELETE 2"}});
}

TEST_P(Anomaly, ADeadlockIsFoundAfterOneSecond) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 0 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 0 WHERE k = 2", "UPDATE 1"},
          {1, "UPDATE t SET v = 0 WHERE k = 2", "waits"}});
  EXPECT_EQ(sessions_->pass(400ms), "passed");
  expect({{2, "UPDATE t SET v = 0 WHERE k = 1", "waits"}});
  EXPECT_EQ(sessions_->pass(599ms), "passed");
  EXPECT_EQ(sessions_->pass(1ms), "passed | 1: ERROR 40P01 | 2: UPDATE 1");
}

TEST_P(Anomaly, AWaiterLooksForADeadlockOnlyOnce) {
  begin(kCommitted);
  expect({{1, "SELECT v FROM t WHERE k = 1 FOR SHARE", "v=10"},
          {2, "SELECT v FROM t WHERE k = 1 FOR SHARE", "v=10"},
          {1, "DELETE FROM t WHERE k = 1", "waits"}});
  EXPECT_EQ(sessions_->pass(5s), "passed");
  expect({{2, "DELETE FROM t WHERE k = 1", "waits"}});
  EXPECT_EQ(sessions_->pass(5s), "passed | 2: ERROR 40P01 | 1: DELETE 1");
}

TEST_P(Anomaly, LockTimeoutEndsAWait) {
  begin(kCommitted);
  expect({{1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "SET LOCAL lock_timeout = '2s'", "SET"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"}});
  EXPECT_EQ(sessions_->pass(1999ms), "passed");
  EXPECT_EQ(sessions_->pass(1ms), "passed | 2: ERROR 55P03");
}

TEST_P(Anomaly, IdleTimeoutFreesTheLocksOfAPausedClient) {
  begin(kCommitted, 1);
  expect({{1, "SET LOCAL idle_in_transaction_session_timeout = '30s'", "SET"},
          {1, "INSERT INTO t VALUES (3, 1)", "INSERT 1"},
          {2, "INSERT INTO t VALUES (3, 2)", "waits"}});
  EXPECT_EQ(sessions_->pass(30s), "passed | 1: ERROR 25P03 | 2: INSERT 1");
  expect({{1, "COMMIT", "ERROR 08003"}});
}

TEST_P(Anomaly, SkipLockedSharesOutAQueue) {
  begin(kCommitted, 3);
  expect({{1, "SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED", "k=1"},
          {2, "SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED", "k=2"},
          {3, "SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED", "no rows"}});
}

TEST_P(Anomaly, AnInsertThatWaitsOnItsSecondKeyHoldsItsFirst) {
  begin(kCommitted, 3);
  expect({{1, "INSERT INTO two (a, b) VALUES (1, 1)", "INSERT 1"},
          {2, "INSERT INTO two (a, b) VALUES (2, 1)", "waits"},
          {3, "INSERT INTO two (a, b) VALUES (2, 2) RETURNING id", "waits"},
          {1, "COMMIT", "COMMIT | 2: ERROR 23505 | 3: id=3"}});
}

TEST_P(Anomaly, AnUpsertThatIsOvertakenStartsAgain) {
  begin(kCommitted, 3);
  expect(
      {{1, "INSERT INTO two (a, b) VALUES (1, 1)", "INSERT 1"},
       {2, "INSERT INTO two (a, b) VALUES (1, 2) ON CONFLICT (b) DO UPDATE SET a = 9 RETURNING *",
        "waits"},
       {3, "INSERT INTO two (a, b) VALUES (3, 2)", "INSERT 1"},
       {1, "ROLLBACK", "ROLLBACK"},
       {3, "COMMIT", "COMMIT | 2: id=3 a=9 b=2"}});
}

TEST_P(Anomaly, InsertIfAbsentGoesOnFromTheKeyThatItWaitedFor) {
  begin(kCommitted, 3);
  expect({{1, "INSERT INTO two (a, b) VALUES (1, 1)", "INSERT 1"},
          {2, "INSERT INTO two (a, b) VALUES (2, 1) ON CONFLICT DO NOTHING", "waits"},
          {3, "INSERT INTO two (a, b) VALUES (2, 2)", "INSERT 1"},
          {1, "COMMIT", "COMMIT | 2: INSERT 0"}});
}

TEST_P(Anomaly, InsertIfAbsentStartsAgainIfAnEarlierKeyWasTakenMeanwhile) {
  begin(kCommitted, 3);
  expect({{1, "INSERT INTO two (a, b) VALUES (1, 1)", "INSERT 1"},
          {2, "INSERT INTO two (a, b) VALUES (2, 1) ON CONFLICT DO NOTHING", "waits"},
          {3, "INSERT INTO two (a, b) VALUES (2, 2)", "INSERT 1"},
          {1, "ROLLBACK", "ROLLBACK"},
          {3, "COMMIT", "COMMIT | 2: INSERT 0"},
          {2, "SELECT a, b FROM two", "a=2 b=2"}});
}

TEST_P(Anomaly, AnAdvisoryLockLastsUntilTheTransactionEnds) {
  begin(kCommitted);
  expect({{1, "SELECT pg_try_advisory_xact_lock(hashtext('key')) AS got", "got=true"},
          {2, "SELECT pg_try_advisory_xact_lock(hashtext('key')) AS got", "got=false"},
          {2, "SELECT pg_advisory_xact_lock(hashtext('key')) AS got", "waits"},
          {1, "COMMIT", "COMMIT | 2: got=''"}});
}

TEST_P(Anomaly, NowIsTheStartOfTheTransaction) {
  begin(kCommitted, 1);
  EXPECT_EQ(sessions_->pass(1500ms), "passed");
  expect({{1, "SELECT now(), clock_timestamp() - now() AS age",
           "now='2026-01-01 00:00:00+00' age='00:00:01.5'"}});
}

TEST_P(Anomaly, TheSecondWaitersTimeoutStartsAgainAtTheHeadOfTheLine) {
  begin(kCommitted, 3);
  expect({{1, "SELECT v FROM t WHERE k = 1 FOR UPDATE", "v=10"},
          {2, "SET lock_timeout = 300", "SET"},
          {3, "SET lock_timeout = 500", "SET"},
          {2, "DELETE FROM t", "waits"},
          {3, "DELETE FROM t", "waits"}});
  EXPECT_EQ(sessions_->pass(799ms), "passed | 2: ERROR 55P03");
  EXPECT_EQ(sessions_->pass(1ms), "passed | 3: ERROR 55P03");
}

TEST_P(Anomaly, ALockingSelectWaitsForTheNewVersionBeforeItFails) {
  begin(kCommitted);
  expect({{1, "UPDATE t SET v = 11 WHERE k = 1", "UPDATE 1"},
          {2, "UPDATE t SET v = 12 WHERE k = 1", "waits"},
          {3, "BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN"},
          {3, "SELECT v FROM t WHERE k = 1 FOR UPDATE", "waits"},
          {1, "COMMIT", "COMMIT | 2: UPDATE 1"},
          {2, "ROLLBACK", "ROLLBACK | 3: ERROR 40001"}});
}

TEST_P(Anomaly, AWaiterOnAReleasedSavepointWaitsForTheWholeTransaction) {
  begin(kCommitted);
  expect({{1, "SAVEPOINT a", "SAVEPOINT"},
          {1, "SAVEPOINT b", "SAVEPOINT"},
          {1, "DELETE FROM t", "DELETE 2"},
          {2, "DELETE FROM t", "waits"},
          {1, "RELEASE b", "RELEASE"},
          {1, "ROLLBACK TO a", "ROLLBACK"},
          {1, "COMMIT", "COMMIT | 2: DELETE 2"}});
}

TEST_P(Anomaly, SharersPassTheLineAndLeaveItTogether) {
  begin(kCommitted, 5);
  expect({{1, "SELECT v FROM t WHERE k = 1 FOR SHARE", "v=10"},
          {2, "SELECT v FROM t WHERE k = 1 FOR UPDATE", "waits"},
          {3, "SELECT v FROM t WHERE k = 1 FOR SHARE", "v=10"},
          {1, "COMMIT", "COMMIT"},
          {3, "COMMIT", "COMMIT | 2: v=10"},
          {4, "SELECT v FROM t WHERE k = 1 FOR SHARE", "waits"},
          {5, "SELECT v FROM t WHERE k = 1 FOR SHARE", "waits"},
          {2, "COMMIT", "COMMIT | 4: v=10 | 5: v=10"}});
}

}  // namespace
}  // namespace idemsim::sql
