#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::status_read_write {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult status =
      co_await tx.exec("SELECT status FROM orders WHERE id = $1", request.order);
  if (status.text() != request.from_status) co_return Response::duplicate();
  Response response = co_await ctx.business(tx);
  if (response.status != Status::kDone) co_return response;
  co_await tx.exec("UPDATE orders SET status = $2 WHERE id = $1", request.order, request.to_status);
  co_await tx.commit();
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {.name = "status-read-write",
          .summary = "reads the order's status, and writes it after the effect",
          .steps = {"BEGIN", "SELECT the order's status, with no lock; if it has moved on, reject",
                    "run the effect", "UPDATE the status unconditionally", "COMMIT"},
          .schema = std::string(steps::kOrdersTable),
          .row_per_order = std::string(steps::kNewOrder),
          .handler = handle};
}

}  // namespace idemsim::status_read_write
