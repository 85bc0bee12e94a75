#include "idemsim/models/strategies/catalogue.hpp"

#include <algorithm>

#include "strategies/expected_failures.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

std::vector<std::string> found_by(const Scenario& world, std::string_view name,
                                  std::uint64_t runs = 1000) {
  return violated(check_runs(world, strategy(name), runs));
}

Scenario paying_by(std::string_view effect) {
  return scenario("payment").set("workload.effect", effect);
}

}  // namespace

TEST(Catalogue, EveryStrategyHasARowInTheFaultTable) {
  EXPECT_TRUE(std::ranges::equal(builtin_strategies(), kExpectedFailures, {}, &Strategy::name,
                                 &ExpectedFailures::strategy));
  EXPECT_EQ(builtin_scenarios().size(), 13U);
}

TEST(Catalogue, EveryStrategyRunsWithEveryCallerAndEffect) {
  for (const Strategy& design : builtin_strategies()) {
    for (const char* caller : {"http", "dubbo", "rocketmq", "double-click"}) {
      for (const Effect& effect : builtin_effects()) {
        const Experiment experiment(paying_by(effect.name).set("callers.kind", caller), design);
        const Tally tally = search_randomly(
            {experiment.simulators(), experiment.scenario.faults, 2, Seed{1}, {}, 1}, 8);
        EXPECT_TRUE(tally.runs == 8 && !tally.stopped())
            << design.name << " " << caller << " " << effect.name;
      }
    }
  }
}

TEST(Catalogue, APairThatCannotRunIsRefusedWithTheReason) {
  Scenario by_message_id = scenario("rocketmq-redelivery").set("callers.keys", "message-id");
  EXPECT_THAT(refusal_of([&] { Experiment(by_message_id, strategy("token-replay")); }),
              HasSubstr("issues its own keys"));
}

TEST(Scenarios, EachShowsItsFailure) {
  const std::pair<const char*, const char*> shown[] = {{"payment", "duplicate-effect"},
                                                       {"gateway-payment", "duplicate-effect"},
                                                       {"dubbo-retry", "duplicate-effect"},
                                                       {"double-click", "duplicate-effect"},
                                                       {"gc-pause", "duplicate-effect"},
                                                       {"redis-failover", "duplicate-effect"},
                                                       {"late-retry", "duplicate-effect"},
                                                       {"aba", "duplicate-effect"},
                                                       {"snowflake-collision", "lost-effect"},
                                                       {"key-reuse", "wrong-response"},
                                                       {"crud", "duplicate-effect"},
                                                       {"reference", "duplicate-effect"},
                                                       {"rocketmq-redelivery", "duplicate-effect"}};
  for (const auto& [name, property] : shown) {
    const Scenario world = scenario(name);
    EXPECT_THAT(found_by(world, world.strategy, 500), Contains(property)) << name;
  }
}

// It takes two operations, a crash and a jump to one exact millisecond: about one run in 100,000.
TEST(LongScenarios, ARestartWithTheClockSteppedBackRepeatsASnowflakeId) {
  EXPECT_THAT(found_by(scenario("snowflake-collision").set("cluster.shared_worker_id", "false"),
                       "token-delete-last", 1'000'000),
              Contains("lost-effect"));
}

TEST(Scenarios, CrudShowsWhichStatementsAreIdempotent) {
  const auto on = [](const char* effect) {
    return found_by(scenario("crud").set("workload.effect", effect), "none", 200);
  };
  EXPECT_THAT(on("sql-select"), IsEmpty());
  EXPECT_THAT(on("sql-assign"), IsEmpty());
  EXPECT_THAT(on("sql-delete"), ElementsAre("response-mismatch"));
  EXPECT_THAT(on("sql-insert-unique"), ElementsAre("response-mismatch"));
  EXPECT_THAT(on("sql-insert"), ElementsAre("duplicate-effect", "response-mismatch"));
  EXPECT_THAT(on("sql-increment"), ElementsAre("duplicate-effect", "response-mismatch"));
}

TEST(Scenarios, RowsOutliveALateRetryUnlessARetentionIsSet) {
  EXPECT_THAT(found_by(scenario("late-retry"), "dedupe-replay", 200), IsEmpty());
  EXPECT_THAT(
      found_by(scenario("late-retry").set("strategy.retention", "7d"), "dedupe-replay", 200),
      Contains("duplicate-effect"));
}

TEST(NotRepeatSubmit, ShowsTheFlawsOfItsDesign) {
  const Scenario repeats =
      scenario("payment").with_faults({FaultKind::kDuplicate}).set("faults.duplicate.max", "1s");
  const auto returning = [&](const char* type) {
    return found_by(Scenario(repeats).set("strategy.returns", type), "not-repeat-submit", 100);
  };
  EXPECT_THAT(returning("object"), ElementsAre("response-mismatch"));
  EXPECT_THAT(returning("string"), IsEmpty());
  EXPECT_THAT(returning("void"), ElementsAre("duplicate-effect"));
  // Only a caller that missed the first answer needs the cached one.
  EXPECT_THAT(
      found_by(Scenario(repeats).with_faults({FaultKind::kDrop}).set("strategy.returns", "typed"),
               "not-repeat-submit", 100),
      ElementsAre("stuck"));
  EXPECT_THAT(found_by(scenario("dubbo-retry"), "not-repeat-submit", 10), ElementsAre("stuck"));
  EXPECT_THAT(
      found_by(scenario("payment").set("strategy.in_transaction", "true"), "not-repeat-submit"),
      Contains("lost-effect"));
}

TEST(Powertools, WithNoDeadlineACrashBlocksTheKey) {
  const Scenario crashing =
      scenario("payment").with_faults({FaultKind::kCrash}).set("strategy.lease", "0s");
  EXPECT_THAT(found_by(crashing, "powertools", 100), ElementsAre("stuck"));
}

TEST(LongGateway, NoStrategyHoldsEveryPropertyUnderCrash) {
  for (const Strategy& design : builtin_strategies()) {
    const Scenario world = under(paying_by("gateway"), design, {FaultKind::kCrash});
    EXPECT_EQ(check_runs(world, design, 2000).verdict, Verdict::kViolated) << design.name;
  }
}

TEST(LongDedupeReplay, HoldsForAMillionRuns) {
  EXPECT_TRUE(
      verify(paying_by("sql-insert"), strategy("dedupe-replay"), {.runs = 1'000'000, .out = ""}));
  EXPECT_TRUE(verify(paying_by("gateway-keyed"), strategy("dedupe-replay"),
                     {.runs = 1'000'000, .out = ""}));
}

TEST(LongIdempotencyKey, HoldsUnderEveryFaultWithAnyKeys) {
  for (const Effect& effect : builtin_effects()) {
    if (effect.name == "gateway") continue;
    for (const char* keys : {"keep", "mixed"}) {
      Scenario world = paying_by(effect.name)
                           .set("callers.keys", keys)
                           .set("workload.operations", "3")
                           .set("callers.count", "3");
      EXPECT_TRUE(
          verify(world.set("gateway.declines", "20%"), strategy("idempotency-key"), {.out = ""}))
          << effect.name << " " << keys;
    }
  }
}

TEST(IdempotencyKey, StopsHoldingWhenTheGatewayForgetsKeysOrReplaysErrors) {
  EXPECT_THAT(
      found_by(paying_by("gateway-keyed").set("gateway.retention", "10s"), "idempotency-key", 3000),
      Contains("duplicate-effect"));
  EXPECT_THAT(
      found_by(paying_by("gateway-keyed").set("gateway.replay_errors", "true"), "idempotency-key"),
      ElementsAre("stuck"));
}

TEST(OwnEffects, ASharedBalanceLosesAnUpdateWithoutALock) {
  Scenario balance = scenario(IDEMSIM_SOURCE_DIR "/examples/scenarios/shared-balance.toml");
  const CheckResult lost = check_runs(balance, strategy("dedupe-replay"), 200);
  ASSERT_THAT(violated(lost), ElementsAre("balance-adds-up"));
  EXPECT_EQ(lost.violations[0].operations, 2U);
  EXPECT_THAT(lost.violations[0].episode.plan.faults, IsEmpty());
  balance.effect_definition.steps[0].sql += " FOR UPDATE";
  EXPECT_EQ(check_runs(balance, strategy("dedupe-replay"), 500).verdict, Verdict::kHeld);
}

TEST(OwnEffects, AreCountedApart) {
  const Scenario both = scenario(IDEMSIM_SOURCE_DIR "/examples/scenarios/charge-and-receipt.toml");
  EXPECT_EQ(check_runs(both, strategy("idempotency-key"), 500).verdict, Verdict::kHeld);
  const CheckResult twice = check_runs(both, strategy("lock-cache"), 500);
  EXPECT_THAT(twice.find("duplicate-effect")->episode.explanation,
              HasSubstr("had its receipt applied twice"));
}

}  // namespace idemsim
