#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::outbox {
namespace {

constexpr std::string_view kSchema =
    "CREATE TABLE outbox (id bigserial PRIMARY KEY, request text NOT NULL);"
    "CREATE TABLE inbox (event text PRIMARY KEY);";

Task<Response> write_event(Context& /*ctx*/, Transaction& tx, const Request& request) {
  const SqlResult event =
      co_await tx.exec("INSERT INTO outbox (request) VALUES ($1) RETURNING id", request.stored());
  co_return Response::done("receipt_" + event.text());
}

Task<Response> handle(Context& ctx, const Request& request) {
  return steps::dedupe_and_replay(ctx, request, write_event);
}

Task<> relay(Context& ctx) {
  for (;;) {
    co_await ctx.sql.idle(Duration(100));
    const SqlResult events =
        co_await ctx.sql.exec("SELECT id, request FROM outbox ORDER BY id LIMIT 100");
    for (std::size_t row = 0; row < events.count(); ++row) {
      const sql::Value id = events.at(row, 0);
      co_await ctx.broker.publish(ctx.restore(events.at(row, 1).view()), "event-" + id.text());
      co_await ctx.sql.exec("DELETE FROM outbox WHERE id = $1", id);
    }
  }
}

Task<Response> consume(Context& ctx, const Request& event) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult fresh =
      co_await tx.exec("INSERT INTO inbox (event) VALUES ($1) ON CONFLICT DO NOTHING", event.key);
  if (fresh.count() == 0) co_return Response::duplicate();
  Response response = co_await ctx.business(tx);
  co_await tx.commit();
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {
      .name = "outbox",
      .summary =
          "dedupe-replay that commits an event; a consumer with an inbox performs the effect",
      .steps = {"BEGIN",
                "INSERT the key ON CONFLICT DO NOTHING; on a conflict, replay the stored response",
                "INSERT an outbox row, and store its id as the response; COMMIT",
                "a relay publishes each outbox row, and then deletes it",
                "in one transaction, a consumer INSERTs the event's id and runs the effect"},
      .settings = {steps::kRowRetention},
      .schema = std::string(steps::kDedupeTable).append(kSchema),
      .handler = handle,
      .consumer = consume,
      .background = {{"relay", relay}, steps::reaper("dedupe")}};
}

}  // namespace idemsim::outbox
