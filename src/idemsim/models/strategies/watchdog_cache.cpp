#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::watchdog_cache {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  RedissonLock lock(ctx, "lock:" + request.key, Lease::watchdog(ctx.setting(steps::kLease)));
  if (!co_await lock.try_lock()) co_return Response::busy();
  co_return co_await finally(steps::replay_or_run(ctx, request), lock.unlock());
}

}  // namespace

Strategy strategy() {
  return {
      .name = "watchdog-cache",
      .summary = "lock-cache on a Redisson lock that its watchdog keeps renewing",
      .steps =
          {"tryLock() on the key, or answer busy; a timer renews it after each third of the lease",
           "GET the result; on a hit, replay it", "run the effect", "SET the result",
           "finally unlock"},
      .settings = {steps::kLease, steps::kRetention},
      .handler = handle};
}

}  // namespace idemsim::watchdog_cache
