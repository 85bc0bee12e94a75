// IdempotentAPI commits the business change in SQL and only then caches the response. The fixed
// design is the reporter's proposal: a unique key in the business transaction.
// https://github.com/ikyriak/IdempotentAPI/issues/57

#include "field_cases/shared_steps.hpp"

namespace field_cases::effect_before_record {
namespace {

Task<Response> record_in_cache(Context& ctx, const Request& request) {
  const std::optional<Response> earlier = co_await claim(ctx, request.key, ctx.setting(kLease));
  if (earlier) co_return *earlier;
  Response response = co_await ctx.business();
  co_await ctx.redis.call("SET", request.key, response.stored(), "PX", ctx.setting(kRetention));
  co_return response;
}

Task<Response> record_in_transaction(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult fresh = co_await tx.exec(
      "INSERT INTO requests (key) VALUES ($1) ON CONFLICT DO NOTHING", request.key);
  if (fresh.count() == 0) {
    const SqlResult stored =
        co_await tx.exec("SELECT response FROM requests WHERE key = $1", request.key);
    co_return Response::restore(stored.text());
  }
  Response response = co_await ctx.business(tx);
  co_await tx.exec("UPDATE requests SET response = $2 WHERE key = $1", request.key,
                   response.stored());
  co_await tx.commit();
  co_return response;
}

Strategy faulty() {
  return {.name = "record-in-cache", .settings = {kLease, kRetention}, .handler = record_in_cache};
}

Strategy fixed() {
  return {.name = "record-in-transaction",
          .schema = "CREATE TABLE requests (key text PRIMARY KEY, response text)",
          .handler = record_in_transaction};
}

TEST(EffectBeforeRecord, ACrashBetweenTheTwoStoresPaysTwice) {
  const Trial trial({kCrash});
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.holds(fixed()));
}

}  // namespace
}  // namespace field_cases::effect_before_record
