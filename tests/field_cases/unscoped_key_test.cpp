// hono-idempotency stored responses under the client's key alone, so two users who chose the same
// key shared one record.
// https://github.com/paveg/hono-idempotency/issues/126

#include "field_cases/shared_steps.hpp"

namespace field_cases::unscoped_key {
namespace {

Task<Response> handle(Context& ctx, std::string storage_key) {
  const std::optional<Response> earlier = co_await claim(ctx, storage_key, ctx.setting(kLease));
  if (earlier) co_return *earlier;
  co_return co_await run_and_store(ctx, storage_key);
}

Strategy faulty() {
  return {.name = "key-alone",
          .settings = {kLease, kRetention},
          .handler = [](Context& ctx, const Request& request) { return handle(ctx, request.key); }};
}

Strategy fixed() {
  return {.name = "user-and-key",
          .settings = {kLease, kRetention},
          .handler = [](Context& ctx, const Request& request) {
            return handle(ctx, request.user + ":" + request.key);
          }};
}

TEST(UnscopedKey, OneUserGetsAnothersResponse) {
  const Trial trial({}, scenario("payment").set("callers.keys", "share"));
  EXPECT_TRUE(trial.violates(faulty(), "wrong-response"));
  EXPECT_TRUE(trial.violates(faulty(), "lost-effect"));
  EXPECT_TRUE(trial.holds(fixed()));
}

}  // namespace
}  // namespace field_cases::unscoped_key
