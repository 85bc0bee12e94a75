#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::dedupe_table {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  auto claim = co_await attempt(tx.exec("INSERT INTO dedupe (key) VALUES ($1)", request.key));
  if (claim.failed_with(kUniqueViolation)) co_return Response::duplicate();
  co_await claim;
  Response response = co_await ctx.business(tx);
  co_await tx.commit();
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {.name = "dedupe-table",
          .summary = "a unique key inserted in the business transaction; repeats are rejected",
          .steps = {"BEGIN", "INSERT the key; on a unique violation, reject", "run the effect",
                    "COMMIT"},
          .settings = {steps::kRowRetention},
          .schema = std::string(steps::kDedupeTable),
          .handler = handle,
          .background = {steps::reaper("dedupe")}};
}

}  // namespace idemsim::dedupe_table
