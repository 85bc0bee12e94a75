#include "idemsim/models/strategies/catalogue.hpp"
#include "plans.hpp"

namespace idemsim {
namespace {

constexpr Pruning kUnpruned{false, false, false, false};

void expect_same_verdicts(const Scenario& world, Pruning baseline,
                          const std::vector<Pruning>& rules) {
  for (const Strategy& design : builtin_strategies()) {
    if (design.redis_nodes > 1 || !design.background.empty()) continue;
    const Experiment experiment(world, design);
    const Tally whole = every_plan(experiment, 2, baseline);
    for (const Pruning rule : rules) {
      const Tally pruned = every_plan(experiment, 2, rule);
      EXPECT_EQ(fewest_faults(pruned), fewest_faults(whole))
          << design.name << " " << to_text(world.faults.enabled());
      EXPECT_LE(pruned.runs, whole.runs);
    }
    EXPECT_EQ(fewest_faults(thinned_plans(experiment, 2)), fewest_faults(whole)) << design.name;
  }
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

TEST(LongExhaustive, NoRuleLosesAVerdictOfTheUnprunedSearch) {
  using enum FaultKind;
  Scenario small = small_world(2);
  for (const FaultKinds kinds : {FaultKinds{kDuplicate, kStall, kCrash},
                                 FaultKinds{kDrop, kReset, kFailover, kEvict, kCancel}}) {
    expect_same_verdicts(small.with_faults(kinds), kUnpruned,
                         {{true, false, false, false},
                          {false, true, false, false},
                          {false, false, true, false},
                          {false, false, false, true},
                          {}});
  }
  const Experiment polling(small.with_faults({kStall}), strategy("lock-cache"));
  const std::uint64_t unpruned = every_plan(polling, 2, kUnpruned).runs;
  EXPECT_LT(every_plan(polling, 2, {true, false, false, false}).runs, unpruned);
  EXPECT_LT(every_plan(polling, 2, {false, true, false, false}).runs, unpruned);
}

// Retries pile up behind a partition, or behind a stalled transaction or lock.
TEST(LongExhaustive, TheRuleAboutPileUpsLosesNoVerdict) {
  using enum FaultKind;
  Scenario small = small_world(4).set("faults.partition.max", "5s").set("faults.stall.max", "5s");
  constexpr Pruning kWithout{.pile_ups = false, .same_states = false};
  constexpr Pruning kWith{.same_states = false};
  expect_same_verdicts(small.with_faults({kStall, kCrash, kReset, kFailover}), kWithout,
                       {kWith, {}});
  expect_same_verdicts(small.with_faults({kPartition}), kWithout, {kWith, {}});
  const Experiment piling(small, strategy("none"));
  EXPECT_LT(every_plan(piling, 2, kWith).runs, every_plan(piling, 2, kWithout).runs);
}

}  // namespace idemsim
