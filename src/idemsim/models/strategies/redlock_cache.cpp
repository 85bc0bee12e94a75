#include "idemsim/models/clients/redlock.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::redlock_cache {
namespace {

constexpr Setting<Duration> kNodeTimeout{"node_timeout", Duration(50),
                                         "how long to wait for each node"};

Task<Response> handle(Context& ctx, const Request& request) {
  Redlock lock(ctx, "lock:" + request.key, ctx.setting(kNodeTimeout));
  if (!co_await lock.try_lock(ctx.setting(steps::kLease))) co_return Response::busy();
  co_return co_await finally(steps::replay_or_run(ctx, request), lock.unlock());
}

}  // namespace

Strategy strategy() {
  return {
      .name = "redlock-cache",
      .summary = "lock-cache on Redlock over five Redis nodes",
      .steps = {"SET the lock NX PX on each node",
                "without a majority in time, release it and answer busy",
                "GET the result from the first node; on a hit, replay it", "run the effect",
                "SET the result", "finally delete the lock from each node where it is still ours"},
      .settings = {steps::kLease, steps::kRetention, kNodeTimeout},
      .redis_nodes = 5,
      .handler = handle};
}

}  // namespace idemsim::redlock_cache
