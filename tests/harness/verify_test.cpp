#include <atomic>
#include <csignal>
#include <cstdlib>

#include <gtest/gtest-spi.h>

#include "idemsim/harness/counterexample.hpp"
#include "idemsim/scenarios/files.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

 private:
  const char* name_;
};

// dedupe-replay, after a step of the test's own.
Strategy with_first_step(std::function<Task<>(Context&)> step) {
  Strategy design = strategy("dedupe-replay");
  design.handler = [step = std::move(step), rest = design.handler](
                       Context& ctx, const Request& request) -> Task<Response> {
    co_await step(ctx);
    co_return co_await rest(ctx, request);
  };
  return design;
}

}  // namespace

TEST(Verify, AFailurePrintsThePropertyTheStoryAndHowToReplay) {
  static const ScratchFolder folder;
  const auto failing_test = [] {
    EXPECT_TRUE(
        verify(scenario("gc-pause"), strategy("lock-cache"), {.runs = 100, .out = folder.path()}));
  };
  EXPECT_NONFATAL_FAILURE(failing_test(), "VIOLATED  duplicate-effect");
  EXPECT_NONFATAL_FAILURE(failing_test(), "** paused for");
  EXPECT_NONFATAL_FAILURE(failing_test(), "Replay: IDEMSIM_REPLAY=" +
                                              folder / "gc-pause.lock-cache.duplicate-effect.json");
}

TEST(Verify, TheEnvironmentChoosesTheRunsTheSeedOrAFile) {
  const ScratchFolder folder;
  const auto run = [&] {
    return verify(scenario("gc-pause"), strategy("lock-cache"), {.runs = 100, .out = folder.path()})
        .result;
  };
  const Violation found = run().violations.at(0);
  {
    const Variable runs("IDEMSIM_RUNS", "7");
    EXPECT_EQ(run().tally.runs, 7U);
  }
  for (const auto& [name, value] :
       {std::pair("IDEMSIM_SEED", std::to_string(raw(found.episode.plan.seed))),
        std::pair("IDEMSIM_REPLAY", found.file)}) {
    const Variable choice(name, value);
    const CheckResult one = run();
    EXPECT_EQ(one.tally.runs, 1U) << name;
    EXPECT_EQ(one.violations.at(0).episode.story, found.episode.story) << name;
  }
  const Variable misspelt("IDEMSIM_RUNS", "many");
  EXPECT_THAT(refusal_of(run), HasSubstr("IDEMSIM_RUNS"));
}

TEST(Verify, SavedCounterexamplesAreReplayedFirst) {
  const ScratchFolder folder;
  EXPECT_FALSE(
      verify(scenario("gc-pause"), strategy("lock-cache"), {.runs = 100, .out = folder.path()}));
  const VerifyOptions hardly_searching{.runs = 1, .out = "", .regressions = folder.path()};
  const Verification regressed =
      verify(scenario("gc-pause"), strategy("lock-cache"), hardly_searching);
  EXPECT_EQ(regressed.result.violations.at(0).file,
            folder / "gc-pause.lock-cache.duplicate-effect.json");

  Strategy fixed = strategy("dedupe-replay");
  fixed.name = "lock-cache";
  const Verification passing =
      verify(scenario("gc-pause"), fixed, {.runs = 100, .out = "", .regressions = folder.path()});
  EXPECT_TRUE(passing);
  EXPECT_THAT(passing.report, HasSubstr("no longer fails"));
}

TEST(Defects, AStaticIsCaughtAtTheFirstStepThatDiffers) {
  std::atomic<int> counter = 0;
  const CheckResult result =
      check_runs(scenario("payment"), with_first_step([&](Context& ctx) -> Task<> {
                   co_await ctx.redis.call("SET", "n", ++counter);
                 }),
                 100);
  ASSERT_THAT(violated(result), ElementsAre("nondeterminism"));
  EXPECT_THAT(result.violations[0].episode.explanation,
              testing::AllOf(HasSubstr("differ at step"), HasSubstr("SET n ")));
}

TEST(Defects, AWallClockIsCaught) {
  const CheckResult result = check_runs(
      scenario("payment"), with_first_step([](Context& ctx) -> Task<> {
        co_await ctx.redis.call("SET", "at",
                                std::chrono::duration_cast<Duration>(
                                    std::chrono::system_clock::now().time_since_epoch()));
      }),
      1000);
  EXPECT_THAT(violated(result), ElementsAre("nondeterminism"));
}

TEST(Defects, AThrowIsAFindingThatReplays) {
  const Strategy throwing = with_first_step([](Context& ctx) -> Task<> {
    if (!(co_await attempt(ctx.redis.call("GET", "k"))).ok())
      throw std::runtime_error("not handled");
  });
  const Experiment experiment(scenario("payment"), throwing);
  const CheckResult result = check(experiment, {.jobs = 3});
  ASSERT_THAT(violated(result), ElementsAre("exception"));
  EXPECT_THAT(result.violations[0].episode.explanation, HasSubstr("not handled"));
  EXPECT_EQ(result.tally.runs, check(experiment, {.jobs = 1}).tally.runs);
  EXPECT_THAT(violated(replay_seed(experiment, result.violations[0].episode.plan.seed)),
              ElementsAre("exception"));
}

TEST(Defects, AnEndlessLoopOfCallsIsAFinding) {
  const CheckResult result =
      check_runs(scenario("payment"), with_first_step([](Context& ctx) -> Task<> {
                   for (;;) co_await attempt(ctx.redis.call("GET", "k"));
                 }),
                 kDefaultRuns);
  EXPECT_THAT(violated(result), ElementsAre("endless-loop"));
}

TEST(Defects, AnEndlessLoopThatTakesNoTimeIsAFinding) {
  const CheckResult result =
      check_runs(scenario("payment"), with_first_step([](Context& /*ctx*/) -> Task<> {
                   for (;;) co_await attempt(Context::sleep(0ms));
                 }),
                 kDefaultRuns);
  EXPECT_THAT(violated(result), ElementsAre("endless-loop"));
}

TEST(Defects, AnUnsupportedCommandIsRefusedByName) {
  const Strategy streaming = with_first_step(
      [](Context& ctx) -> Task<> { co_await ctx.redis.call("XADD", "s", "*", "a", "b"); });
  EXPECT_THAT(refusal_of([&] { check_runs(scenario("payment"), streaming, 10); }),
              HasSubstr("XADD"));
}

TEST(DefectsDeathTest, ASegfaultLeavesItsSeed) {
  const Strategy crashing = strategy_of([](Context& ctx, const Request&) {
    static_cast<void>(std::raise(SIGSEGV));
    return ctx.business();
  });
  EXPECT_DEATH(
      static_cast<void>(verify(scenario("payment"), crashing, {.seed = Seed{41}, .out = ""})),
      "crashed in the run with seed 41");
}

}  // namespace idemsim
