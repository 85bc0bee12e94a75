#include "idemsim/harness/compare.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "idemsim/harness/check.hpp"
#include "idemsim/harness/compare_cells.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/reports/matrix_view.hpp"
#include "idemsim/sim/names.hpp"
#include "reports/workspace.hpp"

namespace idemsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Strategy builtin(std::string_view name) {
  return find_named("strategy", name, builtin_strategies());
}

const Cell& cell_of(const Matrix& matrix, std::string_view strategy, std::string_view column) {
  const auto row = std::ranges::find(matrix.rows, strategy, &MatrixRow::strategy);
  const auto head = std::ranges::find(matrix.columns, column, &Named::name);
  return matrix.rows.at(static_cast<std::size_t>(row - matrix.rows.begin()))
      .cells.at(static_cast<std::size_t>(head - matrix.columns.begin()));
}

TEST(Compare, RecommendsOnlyAfterAFullCheckAndShowsWhereThatFails) {
  const Comparison found = compare(
      {.strategies = {builtin("none"), builtin("idempotency-key"), builtin("dedupe-replay")},
       .studied = {scenario("payment")},
       .scenarios = {scenario("payment"), scenario("key-reuse")}},
      {.runs = 200});
  const Study& study = found.studies.at(0);
  const Answer answer = answer_of(study);
  EXPECT_THAT(answer.holders, ElementsAre(2, 1));
  EXPECT_EQ(answer.widest, 1);
  EXPECT_EQ(cell_of(study.by_fault, "dedupe-replay", "all").runs, kDefaultRuns);
  EXPECT_EQ(cell_of(study.by_fault, "dedupe-replay", "evict").state, Cell::State::kNoSite);
  EXPECT_TRUE(cell_of(study.elsewhere, "dedupe-replay", "key-reuse").violates("wrong-response"));
  EXPECT_EQ(cell_of(study.elsewhere, "idempotency-key", "key-reuse").state, Cell::State::kHeld);
}

// One run a cell misses most failures. No cell may then hold against what its row has found.
TEST(Compare, SharesACounterexampleWithEveryCellThatAllowsItsFaults) {
  const Comparison found = compare(
      {.strategies = {builtin("lock-cache")}, .studied = {scenario("gc-pause")}}, {.runs = 1});
  const Study& study = found.studies.at(0);
  EXPECT_EQ(cell_of(study.by_fault, "lock-cache", "pause").runs, 1);
  EXPECT_TRUE(cell_of(study.by_fault, "lock-cache", "pause").violates("duplicate-effect"));
  EXPECT_THAT(cell_of(study.by_fault, "lock-cache", "drop").cases, IsEmpty());
  EXPECT_THAT(answer_of(study).holders, IsEmpty());
}

TEST(Compare, ShowsTheTradeWhereNothingHolds) {
  const Comparison found = compare(
      {.strategies = {builtin("none"), builtin("dedupe-replay"), builtin("token-delete-first")},
       .studied = {scenario("payment").with_faults({FaultKind::kDrop, FaultKind::kCrash})},
       .effects = {"gateway"}},
      {.runs = 400});
  const Answer answer = answer_of(found.studies.at(0));
  EXPECT_THAT(answer.holders, IsEmpty());
  ASSERT_EQ(answer.trades.size(), 2);
  EXPECT_THAT(answer.trades[0].rows, ElementsAre(2));
  EXPECT_THAT(answer.trades[0].violates, testing::Contains("lost-effect"));
  EXPECT_THAT(answer.trades[1].rows, ElementsAre(1));
  EXPECT_THAT(answer.trades[1].violates, ElementsAre("duplicate-effect"));
}

TEST(Compare, FindsAFailureThatNeedsTwoFaults) {
  Scenario both = scenario("payment").with_faults({FaultKind::kError, FaultKind::kReset});
  both.check = {"one trouble at a time"};
  both.always("one trouble at a time", [](const Outcome& run) {
    const auto& fired = run.exercised.faults;
    return fired[raw(FaultKind::kError)] == 0 || fired[raw(FaultKind::kReset)] == 0;
  });
  const Comparison found =
      compare({.strategies = {builtin("dedupe-replay")}, .studied = {both}}, {.runs = 200});
  const Cases combined = combined_cases(found.studies.at(0).by_fault.rows.at(0));
  ASSERT_EQ(combined.size(), 1);
  EXPECT_THAT(faults_of(*combined[0]), testing::AnyOf("error + reset", "reset + error"));
  EXPECT_THAT(answer_of(found.studies[0]).holders, IsEmpty());
}

TEST(Compare, RecommendsNothingThatItDidNotFinishChecking) {
  const std::atomic<bool> interrupt = true;
  const Comparison found =
      compare({.strategies = {builtin("dedupe-replay")}, .studied = {scenario("payment")}},
              {.interrupt = &interrupt});
  EXPECT_TRUE(found.interrupted);
  EXPECT_THAT(answer_of(found.studies.at(0)).holders, IsEmpty());
  EXPECT_THAT(answer_of(found.studies.at(0)).undecided, ElementsAre(0));
}

TEST(Compare, GivesTheReasonForARefusedPair) {
  const Scenario by_message = scenario("rocketmq-redelivery")
                                  .set("callers.keys", "message-id")
                                  .with_faults({FaultKind::kDrop});
  const Comparison found = compare({.strategies = {builtin("token-replay"), builtin("none")},
                                    .studied = {by_message},
                                    .scenarios = {by_message}},
                                   {.runs = 50});
  const Cell& cell = cell_of(found.by_scenario, "token-replay", "rocketmq-redelivery");
  EXPECT_EQ(cell.state, Cell::State::kRefused);
  EXPECT_THAT(cell.reason, HasSubstr("issues its own keys"));
}

TEST(Compare, SpendsFewRunsOnAStrategyThatPollsForEver) {
  const Strategy polling{.name = "polling",
                         .handler = [](Context& ctx, const Request& request) -> Task<Response> {
                           while (!co_await ctx.redis.call("GET", request.key))
                             co_await Context::sleep(std::chrono::seconds(1));
                           co_return Response::done("");
                         }};
  const Cell cell =
      search_scenario(scenario("payment").set("settle", "15m"), polling, {.runs = 200});
  EXPECT_TRUE(cell.violates("stuck"));
  EXPECT_LT(cell.runs, 200);
}

TEST(Compare, ShowsAGlobalLockUnderLoad) {
  const auto throughput = [](std::string_view strategy) {
    return measure_cost(scenario("gc-pause"), builtin(strategy), {.runs = 10})
        ->under_load.throughput;
  };
  EXPECT_LT(5 * throughput("not-repeat-submit"), throughput("lock-cache"));
}

TEST(Compare, GivesASettingToTheStrategiesThatDeclareIt) {
  Workspace here;
  const auto run_with = [&](const std::string& flag, const std::string& value) {
    return here.run(
        {"compare", "gc-pause", "--strategy", "none,lock-cache", "--runs", "200", flag, value});
  };
  ASSERT_EQ(run_with("--set", "strategy.lease=20m"), 0) << here.printed;
  EXPECT_EQ(here.json("idemsim-out/report.json")["studies"][0]["answer"]["cheapest"], "lock-cache");
  ASSERT_EQ(run_with("--sweep", "strategy.lease=1s,1m"), 0) << here.printed;
  EXPECT_EQ(here.json("idemsim-out/report.json")["sweeps"].size(), 1);
  EXPECT_EQ(run_with("--set", "strategy.lock_timeout=1s"), 2);
  EXPECT_THAT(here.printed, HasSubstr("lock_timeout"));
  EXPECT_EQ(run_with("--set", "strategy.lease=30"), 2);
  EXPECT_EQ(run_with("--sweep", "strategy.lease=1s,30"), 2);
  EXPECT_EQ(run_with("--effect", "sql-insret"), 2);
}

TEST(Report, EveryCounterexampleReplaysToTheSameViolation) {
  Workspace here;
  ASSERT_EQ(here.run({"compare", "--strategy", "lock-cache,token-replay,status-read-write",
                      "--effect", "gateway", "--runs", "200"}),
            0)
      << here.printed;
  const Json report = here.json("idemsim-out/report.json");
  EXPECT_EQ(report.at("version"), 1);
  ASSERT_GT(report.at("counterexamples").size(), 50);
  for (const Json& listed : report.at("counterexamples")) {
    const Counterexample saved = load_counterexample(here.path(listed.at("file")));
    const CheckResult again = replay({saved.scenario, builtin(saved.scenario.strategy)}, saved);
    const Violation* violation = again.find(listed.at("property").get<std::string>());
    ASSERT_NE(violation, nullptr) << listed.at("file");
    EXPECT_EQ(violation->episode.story, listed.at("story").get<std::string>());
  }
}

TEST(Report, HasTheSameBytesForTheSameSeed) {
  const auto files_for = [](const std::string& seed, const std::string& jobs) {
    Workspace here;
    EXPECT_EQ(here.run({"compare", "gc-pause", "redis-failover", "--strategy", "none,lock-cache",
                        "--runs", "200", "--seed", seed, "--jobs", jobs}),
              0);
    return here.printed + here.read("idemsim-out/index.html") + here.read("idemsim-out/report.md") +
           here.read("idemsim-out/report.json") + here.read("idemsim-out/matrix.svg");
  };
  const std::string first = files_for("7", "1");
  EXPECT_TRUE(files_for("7", "9") == first);
  EXPECT_FALSE(files_for("1007", "1") == first);
}

}  // namespace
}  // namespace idemsim
