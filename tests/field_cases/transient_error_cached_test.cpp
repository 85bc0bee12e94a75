// IdempotentAPI cached whatever came back, so one passing error was replayed until it expired.
// https://github.com/ikyriak/IdempotentAPI/issues/37

#include "field_cases/shared_steps.hpp"

namespace field_cases::transient_error_cached {
namespace {

constexpr const char* kAllPaid = "each order is paid in the end";

Task<Response> store_anything(Context& ctx, const Request& request) {
  const std::optional<Response> earlier = co_await claim(ctx, request.key, ctx.setting(kLease));
  if (earlier) co_return *earlier;
  Result<Response> result = co_await attempt(ctx.business());
  Response response = result.ok() ? *result : Response::retryable("500");
  co_await ctx.redis.call("SET", request.key, response.stored(), "PX", ctx.setting(kRetention));
  co_return response;
}

Task<Response> store_successes(Context& ctx, const Request& request) {
  const std::optional<Response> earlier = co_await claim(ctx, request.key, ctx.setting(kLease));
  if (earlier) co_return *earlier;
  co_return co_await run_and_store(ctx, request.key);
}

Strategy faulty() {
  return {.name = "store-anything", .settings = {kLease, kRetention}, .handler = store_anything};
}

Strategy fixed() {
  return {.name = "store-successes", .settings = {kLease, kRetention}, .handler = store_successes};
}

bool all_paid(const Outcome& run) {
  return std::ranges::none_of(run.history.operations, [](const OperationEntry& operation) {
    return operation.started && operation.last_effect == kNoEntry;
  });
}

TEST(TransientErrorCached, OneErrorIsReplayedToEveryRetry) {
  const Trial trial({kError}, scenario("payment").always(kAllPaid, all_paid));
  EXPECT_TRUE(trial.violates(faulty(), "stuck"));
  EXPECT_TRUE(trial.violates(faulty(), kAllPaid));
  EXPECT_TRUE(trial.holds(fixed(), "stuck"));
  EXPECT_TRUE(trial.holds(fixed(), kAllPaid));
}

TEST(TransientErrorCached, TheFixPaysTwiceIfTheErrorFollowsTheEffect) {
  EXPECT_TRUE(Trial({kError}).violates(fixed(), "duplicate-effect"));
}

TEST(TransientErrorCached, AGatewayThatReplaysErrorsBringsTheBugBack) {
  Scenario keyed = scenario("payment").set("workload.effect", "gateway-keyed");
  EXPECT_TRUE(Trial({kError}, keyed).holds(fixed()));
  keyed.gateway.replay_errors = true;
  EXPECT_TRUE(Trial({kError}, keyed).violates(fixed(), "stuck"));
}

}  // namespace
}  // namespace field_cases::transient_error_cached
