// With automatic retries on, stripe-php overlooked the caller's idempotency key and made its own,
// which covered the library's retries and not the application's.
// https://github.com/stripe/stripe-php/issues/637

#include "field_cases/shared_steps.hpp"

namespace field_cases::sdk_replaces_key {
namespace {

constexpr int kNetworkRetries = 2;

template <bool keeps_callers_key>
Task<Response> create_charge(Context& ctx, std::string callers_key) {
  const GatewayKey key(keeps_callers_key ? callers_key : ctx.random_id());
  for (int retries = 0;; ++retries) {
    Result<Response> charge = co_await attempt(ctx.business(key));
    if (charge.ok() || retries == kNetworkRetries) co_return co_await charge;
  }
}

template <auto charge>
Task<Response> handle(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult order =
      co_await tx.exec("SELECT charge FROM orders WHERE id = $1 FOR UPDATE", request.order);
  if (!order["charge"].null()) co_return Response::restore(order.text());
  Response response = co_await charge(ctx, request.key);
  co_await tx.exec("UPDATE orders SET charge = $2 WHERE id = $1", request.order, response.stored());
  co_await tx.commit();
  co_return response;
}

Strategy design(std::string name, Handler handler) {
  return {.name = std::move(name),
          .schema = "CREATE TABLE orders (id text PRIMARY KEY, charge text)",
          .row_per_order = "INSERT INTO orders (id) VALUES ($1)",
          .handler = std::move(handler)};
}

Strategy faulty() { return design("replace-key", handle<create_charge<false>>); }
Strategy fixed() { return design("keep-key", handle<create_charge<true>>); }

TEST(SdkReplacesKey, TheApplicationsRetryGoesOutUnderANewKey) {
  const Trial trial({kCrash, kReset}, scenario("payment").set("workload.effect", "gateway-keyed"));
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.holds(fixed()));
}

}  // namespace
}  // namespace field_cases::sdk_replaces_key
