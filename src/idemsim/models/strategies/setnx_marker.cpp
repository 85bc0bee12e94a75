#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::setnx_marker {
namespace {

constexpr std::string_view kMarker = "(running)";

Task<Response> handle(Context& ctx, const Request& request) {
  const std::string key = "idempotency:" + request.key;
  if (!co_await ctx.redis.call("SET", key, kMarker, "NX", "PX", ctx.setting(steps::kLease))) {
    const redis::Reply stored = co_await ctx.redis.call("GET", key);
    co_return !stored || stored.view() == kMarker ? Response::busy()
                                                  : Response::restore(stored.view());
  }
  Response response = co_await ctx.business();
  co_await ctx.redis.call("SET", key, response.stored(), "PX", ctx.setting(steps::kRetention));
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {.name = "setnx-marker",
          .summary = "one Redis key that is first a marker and then the result",
          .steps = {"SET a marker NX that expires after the lease",
                    "if the key was taken, GET it: a marker means busy, and a result is replayed",
                    "run the effect", "overwrite the marker with the result"},
          .settings = {steps::kLease, steps::kRetention},
          .handler = handle};
}

}  // namespace idemsim::setnx_marker
