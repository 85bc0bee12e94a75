#include "support.hpp"

namespace idemsim {
namespace {

// Runs `body` once, for a caller that waits as long as it takes.
PlannedRun run_once(Handler body, std::vector<Fault> faults = {}, Scenario world = steady_world()) {
  return {world.set("callers.timeout", "1h").set("callers.attempts", "1").set("settle", "0s"),
          strategy_of(std::move(body)), std::move(faults)};
}

Handler holding_for(Duration time, Lease lease) {
  return [=](Context& ctx, const Request&) -> Task<Response> {
    RedissonLock lock(ctx, "L", lease);
    co_await lock.lock();
    co_await Context::sleep(time);
    co_await lock.unlock();
    co_return co_await ctx.business();
  };
}

}  // namespace

TEST(Redisson, CountsReentries) {
  std::vector<bool> locked;
  run_once([&](Context& ctx, const Request&) -> Task<Response> {
    RedissonLock lock(ctx, "L", Lease::fixed(30s));
    co_await lock.lock();
    locked.push_back(co_await lock.try_lock());
    for (int i = 0; i < 2; ++i) {
      co_await lock.unlock();
      locked.push_back(co_await lock.is_locked());
    }
    co_return co_await ctx.business();
  });
  EXPECT_THAT(locked, ElementsAre(true, true, false));
}

TEST(Redisson, AFixedLeaseExpiresAndItsUnlockThrows) {
  const PlannedRun run = run_once(holding_for(31s, Lease::fixed(30s)));
  EXPECT_THAT(run.times_of("<renew>"), IsEmpty());
  EXPECT_EQ(run.times_of("IllegalMonitorStateException").size(), 1U);
}

TEST(Redisson, TheWatchdogRenewsAThirdAfterEachReplyUntilTheUnlock) {
  const PlannedRun run = run_once(holding_for(35s, Lease::watchdog()));
  EXPECT_THAT(run.times_of("<renew>"), ElementsAre(10'003ms, 20'005ms, 30'007ms));
  EXPECT_THAT(run.times_of("IllegalMonitorStateException"), IsEmpty());
}

TEST(Redisson, ResendsThreeTimesAndThenGivesUp) {
  std::vector<Fault> held_replies;
  // Odd steps are sends, and even ones the waits between them.
  for (const std::uint32_t step : {1U, 3U, 5U, 7U})
    held_replies.push_back(fault_at(FaultKind::kDelay, step, Point::kReply, 60s));
  const PlannedRun run = run_once(holding_for(0s, Lease::fixed(30s)), held_replies);
  EXPECT_THAT(run.times_of("<acquire>"), ElementsAre(1ms, 4501ms, 9001ms, 13'501ms));
  EXPECT_THAT(run.times_of("retryable timed out"), ElementsAre(16'501ms));
}

TEST(Redisson, AResentAcquireCountsTwiceAndAResentUnlockThrows) {
  const PlannedRun acquire =
      run_once(holding_for(0s, Lease::fixed(30s)), {fault_at(FaultKind::kReset, 1, Point::kReply)});
  EXPECT_THAT(acquire.trace.records, Contains(testing::Field(&Record::text, "L expired")));
  const PlannedRun unlock =
      run_once(holding_for(0s, Lease::fixed(30s)), {fault_at(FaultKind::kReset, 3, Point::kReply)});
  EXPECT_EQ(unlock.times_of("IllegalMonitorStateException").size(), 1U);
}

TEST(Redisson, AnUnlockWakesAWaiterAndAnExpiryLeavesItToItsTimer) {
  Scenario two = steady_world().set("workload.operations", "2");
  const PlannedRun woken = run_once(holding_for(5s, Lease::fixed(30s)), {}, two);
  EXPECT_LT(woken.times_of("<acquire>").back(), 5010ms);
  const PlannedRun timed = run_once(holding_for(50s, Lease::fixed(30s)), {}, two);
  EXPECT_THAT(timed.times_of("<acquire>").back(),
              testing::AllOf(testing::Gt(30s), testing::Lt(30'010ms)));
}

TEST(Redisson, TryLockGivesUpWhenItsWaitIsSpent) {
  std::vector<Duration> refusals;
  run_once(
      [&](Context& ctx, const Request&) -> Task<Response> {
        RedissonLock lock(ctx, "L", Lease::fixed(30s));
        if (!co_await lock.try_lock(10s)) refusals.push_back(ctx.steady_now().time_since_epoch());
        co_await Context::sleep(20s);
        co_return co_await ctx.business();
      },
      {}, steady_world().set("workload.operations", "2"));
  EXPECT_THAT(refusals, ElementsAre(10'001ms));
}

}  // namespace idemsim
