// AWS Lambda Powertools kept an in-progress record for the whole retention, so a worker that was
// killed left its key unusable.
// https://github.com/aws-powertools/powertools-lambda-python/issues/1038
// https://github.com/aws-powertools/powertools-lambda-python/pull/1387

#include "field_cases/shared_steps.hpp"

namespace field_cases::claim_without_lease {
namespace {

Task<Response> handle(Context& ctx, const Request& request, Duration claim_lifetime) {
  const std::optional<Response> earlier = co_await claim(ctx, request.key, claim_lifetime);
  if (earlier) co_return *earlier;
  co_return co_await run_and_store(ctx, request.key);
}

Strategy faulty() {
  return {.name = "claim-for-the-retention",
          .settings = {kRetention},
          .handler = [](Context& ctx, const Request& request) {
            return handle(ctx, request, ctx.setting(kRetention));
          }};
}

Strategy fixed() {
  return {.name = "claim-for-a-lease",
          .settings = {kLease, kRetention},
          .handler = [](Context& ctx, const Request& request) {
            return handle(ctx, request, ctx.setting(kLease));
          }};
}

TEST(ClaimWithoutLease, ACrashLeavesTheKeyStuck) {
  const Trial trial({kCrash});
  EXPECT_TRUE(trial.violates(faulty(), "stuck"));
  EXPECT_TRUE(trial.holds(fixed(), "stuck"));
}

// https://github.com/aws-powertools/powertools-lambda-python/issues/8049
TEST(ClaimWithoutLease, TheFixRepeatsAnEffectMadeBeforeTheCrash) {
  const Trial trial({kCrash});
  EXPECT_TRUE(trial.holds(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.violates(fixed(), "duplicate-effect"));
}

}  // namespace
}  // namespace field_cases::claim_without_lease
