// Redisson sent WAIT after taking a lock and ignored the answer, so a replica without the lock
// could be promoted. The fix asks that at least one replica has answered.
// https://github.com/redisson/redisson/issues/3994
// https://github.com/redisson/redisson/issues/5256

#include "field_cases/shared_steps.hpp"

namespace field_cases::failover_loses_lock {
namespace {

constexpr Duration kWorkTime = 2s;

Task<Response> pay_if_replicated(Context& ctx, const Request& request, std::int64_t required) {
  const redis::Reply synced = co_await ctx.redis.call("WAIT", ctx.redis.replicas(), 1s);
  if (synced.integer() < required) co_await ctx.raise("too few replicas have the lock");
  co_return co_await pay_unless_paid(ctx, request, kWorkTime);
}

Task<Response> handle(Context& ctx, const Request& request, std::int64_t required) {
  const std::string lock = "lock:" + request.key;
  const std::string token = ctx.random_id();
  if (!co_await ctx.redis.call("SET", lock, token, "NX", "PX", ctx.setting(kLease)))
    co_return Response::busy();
  co_return co_await finally(pay_if_replicated(ctx, request, required),
                             ctx.redis.call("EVAL", kUnlock, 1, lock, token));
}

Strategy requiring(std::int64_t replicas) {
  return {.name = "require-" + std::to_string(replicas),
          .settings = {kLease},
          .schema = kReceipts,
          .handler = [replicas](Context& ctx, const Request& request) {
            return handle(ctx, request, replicas);
          }};
}

Strategy faulty() { return requiring(0); }
Strategy fixed() { return requiring(1); }

TEST(FailoverLosesLock, APromotedReplicaGrantsTheLockAgain) {
  const Trial trial({kFailover}, scenario("payment").set("cluster.redis_replicas", "1"));
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.holds(fixed()));
}

TEST(FailoverLosesLock, TheFixFailsIfTheSilentOneOfTwoReplicasIsPromoted) {
  // Each delay outlasts WAIT, and together they stay short of the lease.
  const Scenario world = scenario("payment")
                             .set("cluster.redis_replicas", "2")
                             .set("faults.delay.duration", "2s")
                             .set("workload.operations", "1");
  const Trial trial({kFailover, kDelay}, world);
  EXPECT_TRUE(trial.violates(fixed(), "duplicate-effect"));
  EXPECT_TRUE(trial.holds(requiring(2)));
}

}  // namespace
}  // namespace field_cases::failover_loses_lock
