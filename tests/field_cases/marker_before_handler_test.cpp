// dj-stripe committed a webhook's event row before running its handlers, so after a handler failed,
// the redelivery was taken for a repeat.
// https://github.com/dj-stripe/dj-stripe/issues/832
// https://github.com/dj-stripe/dj-stripe/pull/887

#include "field_cases/shared_steps.hpp"

namespace field_cases::marker_before_handler {
namespace {

constexpr const char* kEvents = "CREATE TABLE events (id text PRIMARY KEY)";

Task<bool> already_seen(Context& ctx, const Request& event) {
  const SqlResult rows = co_await ctx.sql.exec("SELECT 1 FROM events WHERE id = $1", event.key);
  co_return rows.count() > 0;
}

Task<Response> commit_then_handle(Context& ctx, const Request& event) {
  const bool seen = co_await already_seen(ctx, event);
  if (seen) co_return Response::done("200");
  co_await ctx.sql.exec("INSERT INTO events VALUES ($1)", event.key);
  co_await ctx.business();
  co_return Response::done("200");
}

Task<Response> handle_atomically(Context& ctx, const Request& event) {
  const bool seen = co_await already_seen(ctx, event);
  if (seen) co_return Response::done("200");
  Transaction tx = co_await ctx.sql.begin();
  co_await tx.exec("INSERT INTO events VALUES ($1)", event.key);
  co_await ctx.business(tx);
  co_await tx.commit();
  co_return Response::done("200");
}

Strategy faulty() {
  return {.name = "commit-then-handle", .schema = kEvents, .handler = commit_then_handle};
}

Strategy fixed() {
  return {.name = "handle-atomically", .schema = kEvents, .handler = handle_atomically};
}

TEST(MarkerBeforeHandler, AFailedHandlerIsNeverRunAgain) {
  const Trial trial({kError});
  EXPECT_TRUE(trial.violates(faulty(), "lost-effect"));
  EXPECT_TRUE(trial.holds(fixed()));
}

TEST(MarkerBeforeHandler, TheFixCannotUndoWorkOutsideTheDatabase) {
  EXPECT_TRUE(Trial({kError}, scenario("gateway-payment")).violates(fixed(), "duplicate-effect"));
}

}  // namespace
}  // namespace field_cases::marker_before_handler
