#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::lock_check_update {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  RedissonLock lock(ctx, "lock:" + request.key, Lease::fixed(ctx.setting(steps::kLease)));
  co_await lock.lock();
  co_return co_await finally(steps::check_then_insert(ctx, request), lock.unlock());
}

}  // namespace

Strategy strategy() {
  return {.name = "lock-check-update",
          .summary = "check-insert inside a Redisson lock on the key",
          .steps = {"lock(lease) on the key, waiting without limit",
                    "SELECT the key; if it is there, reject", "run the effect, which commits alone",
                    "INSERT the key", "finally unlock"},
          .settings = {steps::kLease, steps::kRowRetention},
          .schema = std::string(steps::kDedupeTable),
          .handler = handle,
          .background = {steps::reaper("dedupe")}};
}

}  // namespace idemsim::lock_check_update
