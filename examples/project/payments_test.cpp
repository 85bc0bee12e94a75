#include <gtest/gtest.h>
#include <idemsim/idemsim.hpp>

using namespace idemsim;

Task<Response> pay(Context& ctx, const Request& request) {
  auto tx = co_await ctx.sql.begin();
  auto claim =
      co_await tx.exec("INSERT INTO dedupe (key) VALUES ($1) ON CONFLICT DO NOTHING", request.key);
  if (claim.count() == 0) {
    auto stored = co_await tx.exec("SELECT response FROM dedupe WHERE key = $1", request.key);
    co_return Response::done(stored.text());
  }
  auto response = co_await ctx.business(tx);
  co_await tx.exec("UPDATE dedupe SET response = $2 WHERE key = $1", request.key, response.body);
  co_await tx.commit();
  co_return response;
}

TEST(Payments, AreIdempotent) {
  const Strategy mine{.name = "mine",
                      .schema = "CREATE TABLE dedupe (key text PRIMARY KEY, response text)",
                      .handler = pay};
  EXPECT_TRUE(verify(scenario("payment"), mine));
}
