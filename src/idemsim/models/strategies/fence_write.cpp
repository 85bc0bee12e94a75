#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::fence_write {
namespace {

Task<Response> run_fenced(Context& ctx, const Request& request) {
  const redis::Reply token = co_await ctx.redis.call("INCR", "fence:" + request.order);
  const std::optional<Response> stored = co_await steps::fenced_result(ctx, request);
  if (stored) co_return *stored;
  co_return co_await steps::run_behind_fence(
      ctx, request, "UPDATE orders SET fence = $2 WHERE id = $1 AND fence < $2", token.integer());
}

Task<Response> handle(Context& ctx, const Request& request) {
  return steps::under_redis_lock(ctx, request, run_fenced(ctx, request));
}

}  // namespace

Strategy strategy() {
  return {.name = "fence-write",
          .summary = "a Redis lock, with a fencing token checked at the write",
          .steps = {"SET the lock NX PX, or answer busy", "INCR a counter for the fencing token",
                    "SELECT the result; on a hit, replay it",
                    "BEGIN; UPDATE the fence to the token WHERE it is lower, or answer busy",
                    "run the effect; store the result; COMMIT",
                    "finally delete the lock if it is still ours"},
          .settings = {steps::kLease, steps::kReleaseByScript},
          .schema = std::string(steps::kOrdersTable),
          .row_per_order = std::string(steps::kNewOrder),
          .handler = handle};
}

}  // namespace idemsim::fence_write
