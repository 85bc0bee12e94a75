#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::lock_cache {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  return steps::under_redis_lock(ctx, request, steps::replay_or_run(ctx, request));
}

}  // namespace

Strategy strategy() {
  return {
      .name = "lock-cache",
      .summary = "a Redis lock on the key around a cache of results",
      .steps = {"SET the lock NX PX, or answer busy", "GET the result; on a hit, replay it",
                "run the effect", "SET the result", "finally delete the lock if it is still ours"},
      .settings = {steps::kLease, steps::kRetention, steps::kReleaseByScript},
      .handler = handle};
}

}  // namespace idemsim::lock_cache
