#include "idemsim/harness/measure.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "idemsim/harness/measure_latencies.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/reports/measurement_report.hpp"
#include "idemsim/sim/names.hpp"
#include "reports/workspace.hpp"

namespace idemsim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Strategy unguarded() { return find_named("strategy", "none", builtin_strategies()); }

// With no guard, an operation is paid twice exactly when its request is duplicated.
Scenario duplicated_at(std::string_view rate) {
  return scenario("crud").with_faults({FaultKind::kDuplicate}).set("faults.duplicate.rate", rate);
}

bool covers(const Rate& rate, double truth) { return rate.low <= truth && truth <= rate.high; }

TEST(Intervals, AreClopperPearsonsWithOneOperationARun) {
  const Rate five = rate_of({5, 5, 5}, 100, 100);
  EXPECT_DOUBLE_EQ(five.estimate, 50'000);
  EXPECT_NEAR(five.low, 16'432, 1);
  EXPECT_NEAR(five.high, 112'835, 1);
  EXPECT_NEAR(rate_of({100, 100, 100}, 100, 100).low, 1e6 * std::pow(0.025, 0.01), 1);
  EXPECT_EQ(rate_of({100, 100, 100}, 100, 100).high, 1e6);
}

TEST(Intervals, BoundWhatWasNeverSeenByTheNumberOfRuns) {
  for (const std::uint64_t runs : {1ULL, 100ULL, 1'000'000'000'000ULL}) {
    const Rate none = rate_of({}, runs, 16 * runs);
    EXPECT_EQ(none.low, 0);
    EXPECT_NEAR(none.high / (-1e6 * std::expm1(std::log(0.025) / static_cast<double>(runs))), 1,
                1e-3);
  }
}

TEST(Intervals, CoverARateThatArithmeticGives) {
  const Experiment experiment(duplicated_at("5%"), unguarded());
  constexpr std::uint64_t kRuns = 150;
  int covered = 0;
  for (std::uint64_t trial = 0; trial < 200; ++trial) {
    const Measurement found =
        measure(experiment, {.runs = kRuns, .seed = Seed{trial * kRuns}, .jobs = 1});
    covered += covers(found.rate(found.of("duplicate-effect")), 50'000) ? 1 : 0;
  }
  EXPECT_GE(covered, 190);

  const Measurement large = measure(experiment, {.runs = 20'000});
  const Rate rate = large.rate(large.of("duplicate-effect"));
  EXPECT_TRUE(covers(rate, 50'000)) << to_text(rate);
  // The binomial interval of 40,000 operations is 4,272 wide.
  EXPECT_NEAR(rate.high - rate.low, 4'272, 250);
}

TEST(Intervals, CoverARateWhoseCasesComeInBursts) {
  constexpr std::uint64_t kRuns = 300;
  constexpr std::uint64_t kSize = 50;
  // One run in 10 harms one operation, and one in 200 harms all.
  constexpr double kTruth = 1e6 * (0.1 / kSize + 0.005);
  Random random(1);
  int covered = 0;
  int covered_if_independent = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Incidence seen;
    for (std::uint64_t run = 0; run < kRuns; ++run) {
      const std::uint32_t draw = random.below(200);
      seen.add_run(draw == 0 ? kSize : draw <= 20 ? 1 : 0);
    }
    covered += covers(rate_of(seen, kRuns, kRuns * kSize), kTruth) ? 1 : 0;
    const Incidence apart{seen.operations, seen.operations, seen.operations};
    covered_if_independent += covers(rate_of(apart, kRuns * kSize, kRuns * kSize), kTruth) ? 1 : 0;
  }
  EXPECT_GE(covered, 380);
  EXPECT_LT(covered_if_independent, 200);
}

TEST(Latencies, AreExactWhenShortAndWithinOnePercentWhenLong) {
  for (const Duration latency :
       {0ms, 255ms, 256ms, 257ms, 30'001ms, kDurationMax, Duration::max()}) {
    LatencyHistogram histogram;
    histogram.add(latency);
    EXPECT_LE(*histogram.at_rank(1), latency);
    EXPECT_LE(latency - *histogram.at_rank(1), latency < 256ms ? 0ms : latency / 100);
    EXPECT_FALSE(histogram.at_rank(2));
  }
}

TEST(Measure, GivesTheCostsThatArithmeticGives) {
  const Scenario steady = duplicated_at("0%").set("cluster.latency", R"({min="5ms", max="5ms"})");
  const Measurement found = measure({steady, unguarded()}, {.runs = 50});
  // Two callers at once, each with four messages of 5 ms.
  EXPECT_EQ(found.operations, 100);
  EXPECT_EQ(found.messages, 400);
  EXPECT_EQ(found.latency.p50, 20ms);
  EXPECT_EQ(found.latency.p999, 20ms);
  EXPECT_DOUBLE_EQ(found.throughput, 100);
  EXPECT_DOUBLE_EQ(found.round_trips, 1);
  EXPECT_EQ(found.out_of_retries.operations, 0);
}

TEST(Measure, CountsUnansweredOperationsAsTheSlowest) {
  const Scenario lossy = scenario("crud")
                             .with_faults({FaultKind::kDrop})
                             .set("faults.drop.rate", "10%")
                             .set("callers.attempts", "1")
                             .set("settle", "0s");
  const Measurement found = measure({lossy, unguarded()}, {.runs = 2'000});
  EXPECT_TRUE(covers(found.rate(found.out_of_retries), 1e6 * (1 - 0.9 * 0.9)));
  EXPECT_TRUE(found.latency.p50);
  EXPECT_FALSE(found.latency.p99);
}

TEST(Measure, StopsAtADefectAndSaysSo) {
  Strategy throwing = unguarded();
  throwing.handler = [](Context& ctx, const Request& request) -> Task<Response> {
    Response response = co_await ctx.business();
    if (response.body != std::to_string(request.amount)) throw std::runtime_error("paid again");
    co_return response;
  };
  const Experiment experiment(duplicated_at("1%"), throwing);
  const Measurement found = measure(experiment, {.jobs = 1});
  EXPECT_GT(found.runs, 0);
  EXPECT_THAT(found.doubts,
              ElementsAre(testing::AllOf(HasSubstr("paid again"),
                                         HasSubstr("seed " + std::to_string(found.runs + 1)))));
  EXPECT_EQ(to_json(measure(experiment, {.jobs = 3})), to_json(found));
}

TEST(Measure, SaysThatItWasInterrupted) {
  std::atomic<bool> interrupt = false;
  const Measurement found =
      measure({duplicated_at("1%"), unguarded()},
              {.jobs = 1, .interrupt = &interrupt, .on_progress = [&](std::uint64_t) {
                 interrupt = true;
               }});
  EXPECT_GT(found.runs, 0);
  EXPECT_LT(found.runs, 10'000);
  EXPECT_THAT(to_text(Sweep{{}, {{{}, found}}}), testing::StartsWith("INCOMPLETE"));
}

TEST(Measure, PrintsTheSameBytesForAnyNumberOfJobs) {
  Workspace here;
  ASSERT_EQ(here.run({"measure", "payment", "--runs", "1500", "--json", "--jobs", "1"}), 0);
  const std::string first = here.printed;
  ASSERT_EQ(here.run({"measure", "payment", "--runs", "1500", "--json", "--jobs", "5"}), 0);
  EXPECT_EQ(here.printed, first);
  EXPECT_EQ(Json::parse(first).at("operations"), 3000);
  EXPECT_EQ(Json::parse(first).at("violating_runs").size(), 5);
}

TEST(Sweep, ShowsThatOnlyALeaseShorterThanAPauseFails) {
  Workspace here;
  ASSERT_EQ(here.run({"measure", "gc-pause", "--sweep", "strategy.lease=1s,5m", "--sweep",
                      "faults.pause.max=100ms,1m", "--set", "faults.pause.rate=2%", "--runs", "500",
                      "--out", "out"}),
            0);
  const Json result = here.json("out/measure.json");
  std::vector<bool> fails;
  for (const Json& point : result.at("points"))
    fails.push_back(point.at("violating_runs").at("duplicate-effect") > 0);
  EXPECT_THAT(fails, ElementsAre(false, false, true, false));
  EXPECT_EQ(result.at("points")[2].at("set").at("faults.pause.max"), "1m");
  EXPECT_EQ(result.at("runs"), 2000);
  EXPECT_THAT(here.read("out/measure.html"), HasSubstr("faults.pause.max = 1m"));
}

TEST(Sweep, RefusesBadAxesBeforeItRuns) {
  Workspace here;
  for (const char* axis : {"strategy.lease", "=1s", "strategy.lease=1s,30", "strategy.leese=1s"}) {
    EXPECT_EQ(here.run({"measure", "gc-pause", "--runs", "1000000000", "--sweep", axis}), 2)
        << axis;
  }
}

}  // namespace
}  // namespace idemsim
