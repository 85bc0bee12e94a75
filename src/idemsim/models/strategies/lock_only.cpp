#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::lock_only {
namespace {

constexpr Setting<Duration> kWait{"wait", std::chrono::seconds(10), "how long tryLock waits"};

Task<Response> run_if_locked(Context& ctx, RedissonLock& lock) {
  if (!co_await lock.try_lock(ctx.setting(kWait))) co_return Response::done("");
  co_return co_await ctx.business();
}

Task<Response> handle(Context& ctx, const Request& /*request*/) {
  RedissonLock lock(ctx, "SPY-LOCK", Lease::fixed(ctx.setting(steps::kLease)));
  co_return co_await finally(run_if_locked(ctx, lock), lock.unlock());
}

}  // namespace

Strategy strategy() {
  return {.name = "lock-only",
          .summary = "one global Redisson lock and no duplicate check, so repeats run in turn",
          .steps = {"tryLock(wait, lease) on one lock for all keys; on false, return with no work "
                    "and no error",
                    "run the effect", "finally unlock, whether or not the lock is held"},
          .settings = {steps::kLease, kWait},
          .handler = handle};
}

}  // namespace idemsim::lock_only
