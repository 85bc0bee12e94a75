#include <map>

#include "idemsim/models/strategies/catalogue.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

// For each violated property, the fewest faults that it takes.
std::map<std::string, std::size_t> fewest_faults(const Tally& tally) {
  std::map<std::string, std::size_t> fewest;
  for (const auto& [property, found] : tally.violated)
    fewest[property] = found.candidates.front().rank.faults;
  return fewest;
}

Tally every_plan(const Experiment& experiment, std::uint32_t faults, Pruning pruning = {}) {
  return search_exhaustively({.make_simulator = experiment.simulators(),
                              .faults = experiment.scenario.faults,
                              .jobs = 1,
                              .pruning = pruning},
                             faults);
}

}  // namespace

// With no protection, each attempt is a request and a reply. The first fault drops either, and the
// second drops either of the retry: 1 + 2 + 2 * 2 plans.
TEST(Exhaustive, CountsThePlansThatCanBeCountedByHand) {
  const Experiment experiment(steady_world().with_faults({FaultKind::kDrop}), strategy("none"));
  EXPECT_EQ(every_plan(experiment, 0).runs, 1U);
  EXPECT_EQ(every_plan(experiment, 1).runs, 3U);
  EXPECT_EQ(every_plan(experiment, 2).runs, 7U);
  EXPECT_EQ(every_plan(experiment, 2).violated.at("duplicate-effect").runs, 4U);
}

TEST(Exhaustive, FindsWhatTakesTwoFaultsOnlyWithTwo) {
  const Scenario world = steady_world()
                             .with_faults({FaultKind::kDrop, FaultKind::kFailover})
                             .set("check", "duplicate-effect");
  const Verification one = verify(world, strategy("lock-cache"), {.exhaustive = 1, .out = ""});
  EXPECT_TRUE(one);
  EXPECT_THAT(one.report,
              testing::AllOf(HasSubstr("plans of at most 1 fault"), HasSubstr("drop, failover"),
                             HasSubstr("1 operation"), HasSubstr("Moments")));
  EXPECT_TRUE(verify(world, strategy("lock-cache"), {.exhaustive = 2, .out = ""})
                  .violates("duplicate-effect"));
}

TEST(LongExhaustive, NoPruningRuleLosesAVerdict) {
  using enum FaultKind;
  Scenario small = scenario("payment")
                       .set("workload.operations", "1")
                       .set("callers.attempts", "2")
                       .set("cluster.servers", "2");
  for (const FaultKinds kinds : {FaultKinds{kDuplicate, kStall, kCrash},
                                 FaultKinds{kDrop, kReset, kFailover, kEvict, kCancel}}) {
    for (const Strategy& design : builtin_strategies()) {
      if (design.redis_nodes > 1 || !design.background.empty()) continue;
      const Experiment experiment(Scenario(small).with_faults(kinds), design);
      const Tally unpruned =
          every_plan(experiment, 2, {.repeated_sites = false, .repeated_moments = false});
      for (const Pruning rules :
           {Pruning{true, false}, Pruning{false, true}, Pruning{true, true}}) {
        const Tally pruned = every_plan(experiment, 2, rules);
        EXPECT_EQ(fewest_faults(pruned), fewest_faults(unpruned))
            << design.name << " " << to_text(kinds);
        EXPECT_LE(pruned.runs, unpruned.runs);
      }
    }
  }
  const Experiment polling(small.with_faults({kStall}), strategy("lock-cache"));
  EXPECT_LT(every_plan(polling, 2, {true, false}).runs,
            every_plan(polling, 2, {false, false}).runs);
  EXPECT_LT(every_plan(polling, 2, {false, true}).runs,
            every_plan(polling, 2, {false, false}).runs);
}

}  // namespace idemsim
