#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::none {
namespace {

Task<Response> handle(Context& ctx, const Request& /*request*/) { return ctx.business(); }

}  // namespace

Strategy strategy() {
  return {.name = "none",
          .summary = "no protection: every request is executed",
          .steps = {"run the effect"},
          .handler = handle};
}

}  // namespace idemsim::none
