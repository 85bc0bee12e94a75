#include <algorithm>

#include "idemsim/harness/counterexample.hpp"
#include "idemsim/harness/merge.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/result_file.hpp"
#include "idemsim/scenarios/files.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

Experiment payment_with(std::string_view name) { return {scenario("payment"), strategy(name)}; }

std::vector<std::string> write_shards(const ScratchFolder& folder, const Experiment& experiment,
                                      CheckOptions options, std::uint32_t count) {
  std::vector<std::string> files;
  for (std::uint32_t index = 1; index <= count; ++index) {
    options.shard = Shard{index, count};
    files.push_back(folder / (experiment.strategy.name + std::to_string(index) + "of" +
                              std::to_string(count) + ".json"));
    write_file(files.back(), to_file_text(to_json(check(experiment, options))));
  }
  return files;
}

}  // namespace

TEST(GcPause, IsFoundWithinAHundredRunsAndShrunkToOneFaultFromAnySeed) {
  const Experiment experiment(scenario("gc-pause").set("check", "duplicate-effect"),
                              strategy("lock-cache"));
  for (std::uint64_t start = 0; start < 40; ++start) {
    const CheckResult result = check(
        experiment, {.runs = 100, .seed = Seed{mix(start)}, .jobs = 1, .check_determinism = false});
    ASSERT_EQ(result.violations.size(), 1U) << start;
    const Violation& found = result.violations[0];
    EXPECT_EQ(found.episode.plan.faults.size(), 1U);
    EXPECT_EQ(found.operations, 1U);
    EXPECT_LE(std::ranges::count(found.episode.story, '\n'), 18) << found.episode.story;
  }
}

// Every compiler and build type runs this, which is what shows that they agree.
TEST(Digest, IsPinnedAndTheSameForAnyNumberOfJobs) {
  std::uint64_t all = 0;
  for (const Strategy& design : builtin_strategies()) {
    const Experiment experiment(scenario("payment"), design);
    const auto digest = [&](std::uint32_t jobs) {
      return search_randomly(
                 {experiment.simulators(), experiment.scenario.faults, 2, Seed{1}, {}, jobs}, 100)
          .digest;
    };
    const std::uint64_t alone = digest(1);
    EXPECT_EQ(digest(3), alone) << design.name;
    all = mix(all, alone);
  }
  EXPECT_EQ(all, 7439722524974201433U);
}

TEST(Check, GivesTheSameResultForAnyNumberOfJobs) {
  const Experiment experiment = payment_with("token-replay");
  EXPECT_EQ(to_json(check(experiment, {.runs = 500, .jobs = 1})),
            to_json(check(experiment, {.runs = 500, .jobs = 5})));
}

TEST(Check, ARunIsTheSameFromItsSeedItsPlanAndWithTracingOn) {
  for (const Strategy& design : builtin_strategies()) {
    const Experiment experiment(
        scenario("payment").set("callers.kind", design.name.size() % 4 == 0 ? "rocketmq" : "http"),
        design);
    World world(experiment);
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      SwarmFaults drawn(experiment.scenario.faults, Seed{seed}, 2);
      const std::uint64_t digest = world.run({.seed = Seed{seed}, .faults = &drawn}).digest;
      Trace trace;
      ASSERT_EQ(world.replay({Seed{seed}, world.fired()}, &trace).digest, digest)
          << design.name << " " << seed;
    }
  }
}

TEST(Check, IsInconclusiveWhenNoRequestIsRepeated) {
  const CheckResult result = check_runs(scenario("payment").with_faults({}), strategy("none"), 20);
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_THAT(result.doubts, ElementsAre(HasSubstr("No request was ever repeated")));
}

TEST(Check, ASharedKeyOrASingleShardIsNoExcuseForRepeatingNothing) {
  const Scenario calm = scenario("payment").with_faults({});
  EXPECT_EQ(check_runs(Scenario(calm).set("callers.keys", "share"), strategy("none"), 20).verdict,
            Verdict::kInconclusive);
  EXPECT_EQ(check({calm, strategy("none")}, {.runs = 20, .shard = Shard{1, 1}}).verdict,
            Verdict::kInconclusive);
}

TEST(Check, IsInconclusiveWhenAPropertyNeverHasARowToJudge) {
  Scenario world = scenario("payment");
  world.properties.push_back(
      {.name = "positive", .query = "SELECT amount > 0 FROM payments WHERE order_id = 'typo'"});
  EXPECT_THAT(check_runs(world, strategy("dedupe-replay"), 50).doubts,
              ElementsAre(HasSubstr("never gave a row")));
  world.properties[0].query = "SELECT amount > 0 FROM payments";
  EXPECT_EQ(check_runs(world, strategy("dedupe-replay"), 50).verdict, Verdict::kHeld);
}

TEST(Check, RefusesToCheckNothing) {
  const Scenario world =
      scenario("payment").sometimes("x", [](const Outcome&) { return true; }).set("check", "x");
  EXPECT_THAT(refusal_of([&] { check_runs(world, strategy("none"), 1); }),
              HasSubstr("nothing to check"));
}

TEST(Check, IsInconclusiveWhenAConditionIsNeverReached) {
  const auto overlapping = [](const Outcome& run) {
    return run.exercised.overlapping_requests > 0;
  };
  const Scenario world = scenario("payment").sometimes("requests overlap", overlapping);
  EXPECT_EQ(check_runs(world, strategy("dedupe-replay"), 200).verdict, Verdict::kHeld);
  const CheckResult never =
      check_runs(Scenario(world).with_faults({FaultKind::kDrop}), strategy("dedupe-replay"), 200);
  EXPECT_EQ(never.verdict, Verdict::kInconclusive);
  EXPECT_THAT(never.doubts, ElementsAre(HasSubstr("requests overlap")));
}

TEST(Check, SaysWhatWasExercised) {
  const Verification held =
      verify(scenario("gc-pause"), strategy("fence-claim"), {.runs = 200, .out = ""});
  EXPECT_TRUE(held);
  const Exercised& exercised = held.result.tally.exercised;
  EXPECT_GT(exercised.faults[raw(FaultKind::kPause)], 0U);
  EXPECT_GT(exercised.overlapping_requests, 0U);
  EXPECT_GT(exercised.leases_expired_under_holder, 0U);
  EXPECT_THAT(held.report,
              testing::AllOf(HasSubstr("Fired       pause"), HasSubstr("expired under a holder"),
                             HasSubstr("PostgreSQL")));
}

TEST(Check, KeepsTheOperationsThatAPropertyCountsOn) {
  const Scenario world = scenario("payment")
                             .set("check", "two payments")
                             .always("two payments", [](const Outcome& run) {
                               return run.sql("SELECT count(*) FROM payments").integer() == 2;
                             });
  const CheckResult result = check_runs(world, strategy("none"), 100);
  EXPECT_EQ(result.violations.at(0).operations, 2U);
  EXPECT_EQ(result.violations.at(0).episode.plan.faults.size(), 1U);
}

TEST(Replay, OfTheFileAndOfTheSeedGiveTheSameViolation) {
  for (const Strategy& design : builtin_strategies()) {
    const Experiment experiment(scenario("payment"), design);
    for (const Violation& found :
         check(experiment, {.runs = 200, .jobs = 1, .check_determinism = false, .candidates = 1})
             .violations) {
      const Counterexample saved = parse_counterexample(found.counterexample, "saved.json");
      const CheckResult from_file = replay(Experiment(saved.scenario, design), saved);
      ASSERT_THAT(violated(from_file), ElementsAre(found.property)) << design.name;
      EXPECT_EQ(from_file.violations[0].episode.story, found.episode.story);
      EXPECT_THAT(from_file.bounds.properties, ElementsAre(found.property));
      const CheckResult from_seed =
          replay_seed(experiment, found.episode.plan.seed, {.check_determinism = false});
      ASSERT_NE(from_seed.find(found.property), nullptr) << design.name;
      EXPECT_EQ(from_seed.find(found.property)->episode.story, found.episode.story);
    }
  }
}

TEST(Replay, AfterAFixSaysThatItNoLongerFailsOrWhichFaultLostItsSite) {
  const CheckResult found = check_runs(scenario("gc-pause"), strategy("lock-cache"), 100);
  const Counterexample saved =
      parse_counterexample(found.violations.at(0).counterexample, "saved.json");

  const CheckResult longer_lease = replay(
      Experiment(Scenario(saved.scenario).set("strategy.lease", "5m"), strategy("lock-cache")),
      saved);
  EXPECT_EQ(longer_lease.verdict, Verdict::kHeld);
  EXPECT_THAT(longer_lease.notes, ElementsAre(HasSubstr("no longer fails")));

  const CheckResult fewer_steps = replay(Experiment(saved.scenario, strategy("none")), saved);
  EXPECT_EQ(fewer_steps.verdict, Verdict::kInconclusive);
  EXPECT_THAT(fewer_steps.doubts, ElementsAre(HasSubstr("Fault 1 (pause) has lost its site")));
}

TEST(Shards, MergeToWhatOneProcessFinds) {
  const ScratchFolder folder;
  const Experiment random = payment_with("token-replay");
  EXPECT_EQ(to_json(merge(write_shards(folder, random, {.runs = 601}, 3))),
            to_json(check(random, {.runs = 601})));
  EXPECT_EQ(to_json(merge(write_shards(folder, random, {.runs = 3}, 5))),
            to_json(check(random, {.runs = 3})));
  const Experiment small(
      scenario("gc-pause").set("workload.operations", "1").set("faults.drop", "true"),
      strategy("setnx-marker"));
  EXPECT_EQ(to_json(merge(write_shards(folder, small, {.exhaustive = 2}, 4))),
            to_json(check(small, {.exhaustive = 2})));
}

TEST(Shards, KeepAFindingThatWasNotConfirmed) {
  const ScratchFolder folder;
  CheckResult shard = check(payment_with("none"), {.runs = 50, .shard = Shard{1, 1}});
  shard.candidates.clear();
  conclude(shard);
  write_file(folder / "shard.json", to_file_text(to_json(shard)));
  EXPECT_THAT(merge({folder / "shard.json"}).doubts, Contains(HasSubstr("Not confirmed")));
}

TEST(Shards, ThatAreMissingRepeatedOrMismatchedAreRefused) {
  const ScratchFolder folder;
  const ScratchFolder other;
  const std::vector<std::string> files =
      write_shards(folder, payment_with("dedupe-replay"), {.runs = 30}, 3);
  const auto with_last = [&](const std::string& last) {
    return refusal_of([&] { merge({files[0], files[1], last}); });
  };
  EXPECT_THAT(refusal_of([&] { merge({files[0], files[2]}); }),
              HasSubstr("1 shard of 3 missing: 2"));
  EXPECT_THAT(with_last(files[1]), HasSubstr("shard 2 is repeated"));
  EXPECT_THAT(with_last(write_shards(other, payment_with("dedupe-replay"), {.runs = 31}, 3)[2]),
              HasSubstr("not shards of one search"));
  EXPECT_THAT(with_last(write_shards(other, payment_with("outbox"), {.runs = 30}, 3)[2]),
              HasSubstr("differ in strategy"));
  Strategy impostor = strategy("idempotency-key");
  impostor.name = "dedupe-replay";
  EXPECT_THAT(with_last(write_shards(other, {scenario("payment"), impostor}, {.runs = 30}, 3)[2]),
              HasSubstr("program"));
}

}  // namespace idemsim
