// The time a statement takes must not grow with the rows, or the dead versions, in its table.
#include <algorithm>
#include <ctime>
#include <functional>

#include <gtest/gtest.h>

#include "sql/sessions.hpp"

namespace idemsim::sql {
namespace {

using Round = std::function<void(Sessions&, Value number)>;

double seconds_a_round(int rounds, const Round& round) {
  Arena arena;
  const auto database = make_model(arena);
  database->set_up(
      "CREATE TABLE t (id bigserial PRIMARY KEY, key text UNIQUE, n bigint, done boolean DEFAULT "
      "false)",
      {});
  Sessions sessions(*database, arena);
  sessions.run(1, "INSERT INTO t (id, key, n) VALUES (0, 'hot', 0)");
  // An old snapshot stays open throughout.
  sessions.run(2, "BEGIN ISOLATION LEVEL REPEATABLE READ");
  sessions.run(2, "SELECT 1");
  const std::clock_t start = std::clock();
  for (int i = 1; i <= rounds; ++i) round(sessions, Value::of_integer(i));
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  EXPECT_EQ(sessions.run(2, "SELECT key, n FROM t"), "key='hot' n=0");
  return seconds / rounds;
}

// Quadratic work would make it 40 times as slow.
void expect_flat(const Round& round) {
  EXPECT_LT(seconds_a_round(20'000, round), 6 * seconds_a_round(500, round));
}

TEST(SqlGrowth, LookUpsByKeyAndByPlainColumn) {
  expect_flat([](Sessions& sessions, Value i) {
    ASSERT_EQ(
        sessions.run(1, "INSERT INTO t (key, n) VALUES ($1, $2) ON CONFLICT DO NOTHING", {i, i}),
        "INSERT 1");
    ASSERT_EQ(sessions.run(1, "SELECT n FROM t WHERE key = $1", {i}), "n=" + i.text());
    ASSERT_EQ(sessions.run(1, "SELECT count(*) FROM t WHERE n IN ($1, -1)", {i}), "count=1");
  });
}

TEST(SqlGrowth, AHotRow) {
  expect_flat([](Sessions& sessions, Value i) {
    ASSERT_EQ(sessions.run(1, "UPDATE t SET n = n + 1 WHERE key = 'hot' RETURNING n"),
              "n=" + i.text());
  });
}

TEST(SqlGrowth, AQueueWithABacklog) {
  expect_flat([](Sessions& sessions, Value i) {
    sessions.run(1, "INSERT INTO t (n) VALUES (1), (2)");
    ASSERT_EQ(
        sessions.run(1, "SELECT id FROM t WHERE id > 0 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"),
        "id=" + i.text());
    ASSERT_EQ(sessions.run(1, "DELETE FROM t WHERE id = $1", {i}), "DELETE 1");
  });
}

TEST(SqlGrowth, AQueueThatKeepsItsRows) {
  expect_flat([](Sessions& sessions, Value i) {
    sessions.run(1, "INSERT INTO t (n) VALUES (1)");
    ASSERT_EQ(sessions.run(1, "SELECT id FROM t WHERE NOT done AND id > 0 ORDER BY id LIMIT 10"),
              "id=" + i.text());
    ASSERT_EQ(sessions.run(1, "UPDATE t SET done = true WHERE id = $1", {i}), "UPDATE 1");
  });
}

}  // namespace
}  // namespace idemsim::sql
