// An exhaustive search goes on only once from each state.
#include <algorithm>
#include <set>

#include "idemsim/reports/junit.hpp"
#include "idemsim/sim/plan_tree.hpp"
#include "plans.hpp"

namespace idemsim {
namespace {

constexpr Pruning kUnmerged{.same_states = false};

// The keys of the second faults after one first fault, in any of its endings.
std::set<StateKey> keys_after(const Experiment& experiment, const Branch& first) {
  const Search search = search_of(experiment);
  World world(experiment);
  std::set<StateKey> keys;
  TreeWalk walk(
      search, world,
      {.faults_max = 2,
       .merging = Merging::kSameHistory,
       .go_on = [] { return true; },
       .on_further_fault = [&](const auto&, const Branch& next) { keys.insert(next.key); }});
  std::vector<Fault> plan;
  walk.take(plan, first);
  return keys;
}

bool overlap(const std::set<StateKey>& left, const std::set<StateKey>& right) {
  return std::ranges::any_of(left, [&](StateKey key) { return right.contains(key); });
}

Branch branch_at(FaultKind kind, std::uint32_t step, Point point) {
  return {id_of_path("order-1/attempt-1/copy-1"), step, 0, kind, point};
}

// It asks `ask` for something and then pays, so two ways to die before paying leave one state.
Strategy asking(void (*ask)(Context&)) {
  return strategy_of([ask](Context& ctx, const Request&) {
    ask(ctx);
    return ctx.business();
  });
}

Task<Response> write_twice(Context& ctx, const Request& /*request*/) {
  co_await ctx.redis.call("INCR", "a");
  co_await ctx.redis.call("INCR", "b");
  co_return co_await ctx.business();
}

}  // namespace

TEST(MergedStates, TwoWaysToLoseOneWriteMeetAndOneMoreWriteDoesNot) {
  using enum FaultKind;
  const Experiment experiment(steady_world().with_faults({kReset, kCancel}),
                              strategy_of(write_twice));
  const auto never_sent = keys_after(experiment, branch_at(kCancel, 2, Point::kBefore));
  const auto never_applied = keys_after(experiment, branch_at(kReset, 2, Point::kRequest));
  const auto applied = keys_after(experiment, branch_at(kReset, 2, Point::kReply));
  ASSERT_THAT(never_sent, Not(IsEmpty()));
  EXPECT_EQ(never_applied, never_sent);
  EXPECT_FALSE(overlap(applied, never_sent));
}

TEST(MergedStates, AStrategyThatAsksWhichProcessItIsInTellsProcessesApart) {
  using enum FaultKind;
  const Scenario world = steady_world().set("cluster.servers", "1").with_faults({kCrash, kCancel});
  const auto meet = [&](const Strategy& design) {
    const Experiment experiment(world, design);
    return overlap(keys_after(experiment, branch_at(kCancel, 1, Point::kBefore)),
                   keys_after(experiment, branch_at(kCrash, 1, Point::kBefore)));
  };
  EXPECT_TRUE(meet(asking([](Context&) {})));
  EXPECT_FALSE(meet(asking([](Context& ctx) { std::ignore = ctx.process_id(); })));
}

TEST(MergedStates, NothingIsMergedWhereNoStepShowsTheState) {
  const Scenario world = steady_world().with_faults({FaultKind::kReset, FaultKind::kCancel});
  const auto merges = [](const Experiment& experiment) {
    const Tally tally = every_plan(experiment, 2);
    EXPECT_EQ(tally.merging == Merging::kNone,
              tally.runs == every_plan(experiment, 2, kUnmerged).runs);
    return tally.merging != Merging::kNone;
  };
  EXPECT_TRUE(merges({world, asking([](Context&) {})}));
  EXPECT_FALSE(merges({world, asking([](Context& ctx) { ++ctx.memory<int>(); })}));
  EXPECT_FALSE(merges({Scenario(world).set("callers.kind", "rocketmq"), strategy("none")}));
  EXPECT_FALSE(
      merges({Scenario(world).set("cluster.redis_replicas", "1"), strategy("lock-cache")}));
}

TEST(MergedStates, ACallOnItsWayCountsThoughItsTaskHasGone) {
  using enum FaultKind;
  const Experiment experiment(steady_world().with_faults({kCancel, kStall}),
                              strategy_of(write_twice));
  const auto never_sent = keys_after(experiment, branch_at(kCancel, 2, Point::kBefore));
  const auto on_its_way = keys_after(experiment, branch_at(kCancel, 2, Point::kRequest));
  ASSERT_THAT(never_sent, Not(IsEmpty()));
  EXPECT_FALSE(overlap(on_its_way, never_sent));
}

TEST(MergedStates, DoNotDependOnThreadsOrShards) {
  const Experiment experiment(
      small_world(2).with_faults({FaultKind::kStall, FaultKind::kCrash, FaultKind::kEvict}),
      strategy("setnx-marker"));
  for (const std::string_view gravest : {"", "duplicate-effect"}) {
    Search search = search_of(experiment);
    search.gravest = gravest;
    search.batch_size = 40;
    const Tally whole = search_exhaustively(search, 3);
    ASSERT_EQ(whole.merging, gravest.empty() ? Merging::kSameHistory : Merging::kSameStep);
    search.jobs = 3;
    Tally sum;
    for (search.shard = {1, 5}; search.shard.index <= 5; ++search.shard.index) {
      const Tally part = search_exhaustively(search, 3);
      EXPECT_LT(part.runs, whole.runs);
      sum += part;
    }
    EXPECT_EQ(sum.digest, whole.digest);
    EXPECT_EQ(sum.runs_by_group, whole.runs_by_group);
  }
}

TEST(MergedStates, BatchesLoseNoPlan) {
  const Experiment experiment(small_world(2).with_faults({FaultKind::kStall, FaultKind::kCrash}),
                              strategy("setnx-marker"));
  Search search = search_of(experiment);
  search.pruning = kUnmerged;
  const Tally at_once = search_exhaustively(search, 2);
  search.batch_size = 7;
  EXPECT_EQ(search_exhaustively(search, 2).digest, at_once.digest);
}

TEST(Thinning, BeginsOnlyOnceOneFaultViolatesTheGravestPropertyAndIsSaid) {
  Scenario world = small_world(2).with_faults({FaultKind::kDrop, FaultKind::kCrash});
  const auto exhaust = [&](std::string_view name) {
    return verify(world, strategy(name), {.exhaustive = 2, .out = ""});
  };
  const auto junit = [](const Verification& done) {
    return to_junit(done.result, [](const Violation&) { return ""; });
  };
  const Verification grave = exhaust("check-insert");
  EXPECT_TRUE(grave.violates("duplicate-effect"));
  EXPECT_THAT(grave.report,
              testing::AllOf(HasSubstr("thinned out"), Not(HasSubstr("Searched all"))));
  EXPECT_THAT(junit(grave), testing::AllOf(HasSubstr("skipped=\"3\""), Not(HasSubstr("held in"))));

  const Verification mild = exhaust("dedupe-table");
  EXPECT_THAT(violated(mild.result), ElementsAre("response-mismatch"));
  EXPECT_THAT(mild.report,
              testing::AllOf(HasSubstr("Searched all"), Not(HasSubstr("thinned out"))));
  EXPECT_THAT(junit(mild), HasSubstr("held in all"));

  const Verification unmerged =
      verify(world, strategy("check-insert"), {.exhaustive = 2, .out = "", .unmerged = true});
  EXPECT_THAT(unmerged.report, HasSubstr("Searched all"));
  EXPECT_GT(unmerged.result.tally.runs, grave.result.tally.runs);

  world.set("check", "lost-effect");
  const Verification alone = exhaust("check-insert");
  EXPECT_TRUE(alone);
  EXPECT_THAT(alone.report, testing::AllOf(HasSubstr("no violation in all"), HasSubstr("Merged")));
}

TEST(Progress, MovesWithinAUnitAndNeverBack) {
  const Experiment experiment(small_world(2).with_faults({FaultKind::kStall, FaultKind::kCrash}),
                              strategy("dedupe-replay"));
  Search search = search_of(experiment);
  search.pruning = kUnmerged;
  std::pair<std::uint64_t, double> last{};
  bool moved_within = false;
  search.on_progress = [&](const Tally& so_far, std::uint64_t runs, double done) {
    EXPECT_GE(runs, last.first);
    EXPECT_GE(done, last.second);
    moved_within |= runs > so_far.runs;
    last = {runs, done};
  };
  const Tally whole = search_exhaustively(search, 3);
  EXPECT_EQ(last, std::pair(whole.runs, 1.0));
  EXPECT_TRUE(moved_within);
}

// Among all kinds at once, a violation that merging lost would hide behind another.
TEST(LongMergedStates, LoseNoVerdictUnderAnyPairOfKinds) {
  Scenario world = small_world(2).set("faults.partition.max", "3s");
  for (const char* kind : {"delay", "pause", "read-only"})
    world.set(std::string("faults.") + kind + ".max", "35s");
  const std::vector<FaultKind> kinds = world.faults.enabled().list();
  for (const auto& [name, effect] :
       {std::pair("setnx-marker", "sql-insert"), std::pair("powertools", "gateway"),
        std::pair("dedupe-replay", "gateway"), std::pair("lock-cache", "gateway-keyed")}) {
    world.set("workload.effect", effect);
    for (std::size_t first = 0; first < kinds.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        const Experiment experiment(world.with_faults({kinds[first], kinds[second]}),
                                    strategy(name));
        EXPECT_EQ(fewest_faults(every_plan(experiment, 2)),
                  fewest_faults(every_plan(experiment, 2, kUnmerged)))
            << name << " " << to_text(experiment.scenario.faults.enabled());
      }
    }
  }
}

}  // namespace idemsim
