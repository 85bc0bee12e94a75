#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::status_cas {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult moved =
      co_await tx.exec("UPDATE orders SET status = $3 WHERE id = $1 AND status = $2", request.order,
                       request.from_status, request.to_status);
  if (moved.count() == 0) co_return Response::duplicate();
  Response response = co_await ctx.business(tx);
  if (response.status == Status::kDone) co_await tx.commit();
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {.name = "status-cas",
          .summary = "a conditional UPDATE of the order's status gates the effect",
          .steps = {"BEGIN",
                    "UPDATE the status WHERE it is still the old one; if no row changed, reject",
                    "run the effect", "COMMIT"},
          .schema = std::string(steps::kOrdersTable),
          .row_per_order = std::string(steps::kNewOrder),
          .handler = handle};
}

}  // namespace idemsim::status_cas
