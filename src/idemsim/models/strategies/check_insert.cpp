#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::check_insert {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  return steps::check_then_insert(ctx, request);
}

}  // namespace

Strategy strategy() {
  return {.name = "check-insert",
          .summary = "looks the key up, runs the effect and inserts the key, with no transaction",
          .steps = {"SELECT the key; if it is there, reject", "run the effect, which commits alone",
                    "INSERT the key; if another request got there first, reject"},
          .settings = {steps::kRowRetention},
          .schema = std::string(steps::kDedupeTable),
          .handler = handle,
          .background = {steps::reaper("dedupe")}};
}

}  // namespace idemsim::check_insert
