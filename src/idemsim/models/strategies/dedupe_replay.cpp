#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::dedupe_replay {
namespace {

Task<Response> run_effect(Context& ctx, Transaction& tx, const Request& /*request*/) {
  return ctx.business(tx);
}

Task<Response> handle(Context& ctx, const Request& request) {
  return steps::dedupe_and_replay(ctx, request, run_effect);
}

}  // namespace

Strategy strategy() {
  return {
      .name = "dedupe-replay",
      .summary = "a unique key and the response, stored in the business transaction",
      .steps = {"BEGIN",
                "INSERT the key ON CONFLICT DO NOTHING; on a conflict, replay the stored response",
                "run the effect", "store the response on the row", "COMMIT"},
      .settings = {steps::kRowRetention},
      .schema = std::string(steps::kDedupeTable),
      .handler = handle,
      .background = {steps::reaper("dedupe")}};
}

}  // namespace idemsim::dedupe_replay
