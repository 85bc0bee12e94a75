#include "idemsim/live/confirmation/confirmation.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

// The shrunk counterexample of `property` under one kind of fault, on the real servers.
LiveOutcome confirm(std::string_view name, FaultKinds kinds, const char* property) {
  const Experiment experiment(scenario("payment").with_faults(kinds).set("check", property),
                              strategy(name));
  const CheckResult found = check(experiment, {.runs = 500, .jobs = 1});
  LiveOutcome outcome = live::run_on_real_servers(experiment, found.violations.at(0).episode.plan);
  EXPECT_EQ(outcome.difference, "");
  EXPECT_THAT(outcome.violated, ElementsAre(property));
  return outcome;
}

}  // namespace

TEST(RealServers, LockCacheChargesTwiceAfterAPause) {
  EXPECT_EQ(confirm("lock-cache", {FaultKind::kPause}, "duplicate-effect").rows.at("payments"), 2U);
}

TEST(RealServers, TokenDeleteFirstLosesThePaymentAfterACrash) {
  EXPECT_EQ(confirm("token-delete-first", {FaultKind::kCrash}, "lost-effect").rows.at("payments"),
            0U);
}

TEST(RealServers, LockCacheChargesTwiceAfterAFailoverToAStaleReplica) {
  EXPECT_EQ(confirm("lock-cache", {FaultKind::kFailover, FaultKind::kDrop}, "duplicate-effect")
                .rows.at("payments"),
            2U);
}

TEST(RealServers, DedupeReplayPaysOnceAfterAPauseOrACrash) {
  const Experiment experiment(steady_world(), strategy("dedupe-replay"));
  for (const Fault& fault : {fault_at(FaultKind::kPause, 4, Point::kBefore, 31s),
                             fault_at(FaultKind::kCrash, 4, Point::kBefore)}) {
    const LiveOutcome outcome = live::run_on_real_servers(experiment, {Seed{1}, {fault}});
    EXPECT_EQ(outcome.difference, "");
    EXPECT_THAT(outcome.violated, IsEmpty());
    EXPECT_EQ(outcome.rows.at("payments"), 1U);
  }
}

TEST(RealServers, TheFirstDifferenceIsNamed) {
  // The model and Debian's Redis give their own versions.
  const Experiment experiment(steady_world(),
                              strategy_of([](Context& ctx, const Request&) -> Task<Response> {
                                co_await ctx.redis.call("INFO", "server");
                                co_return co_await ctx.business();
                              }));
  EXPECT_THAT(live::run_on_real_servers(experiment, {}).difference,
              HasSubstr("at step 3 the model has redis's"));
}

TEST(RealServers, WaitIsRefusedByName) {
  const Experiment experiment(steady_world().set("cluster.redis_replicas", "1"),
                              strategy("watchdog-cache"));
  EXPECT_THAT(refusal_of([&] { live::run_on_real_servers(experiment, {}); }),
              HasSubstr("cannot stage WAIT"));
}

TEST(LongRealServers, ConfirmEveryCounterexampleOfPayment) {
  std::size_t confirmed = 0;
  for (const Strategy& design : builtin_strategies()) {
    const Experiment experiment(scenario("payment"), design);
    for (const Violation& found : check(experiment, {.jobs = 1}).violations) {
      const LiveOutcome outcome = live::run_on_real_servers(experiment, found.episode.plan);
      EXPECT_EQ(outcome.difference, "") << design.name << " " << found.property;
      EXPECT_THAT(outcome.violated, Contains(found.property)) << design.name;
      ++confirmed;
    }
  }
  EXPECT_GT(confirmed, 30U);
}

}  // namespace idemsim
