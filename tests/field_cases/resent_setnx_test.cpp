// go-redis resends a command whose connection broke, so a SET NX can meet its own write and report
// a new key as taken. The fixed design makes the command safe to resend.
// https://github.com/redis/go-redis/issues/2985

#include "field_cases/shared_steps.hpp"

namespace field_cases::resent_setnx {
namespace {

template <class Send>
auto resending(Send send) -> Task<AwaitedType<decltype(send())>> {
  for (;;) {
    auto reply = co_await attempt(send());
    if (!reply.failed_with(Failure::Kind::kConnectionLost)) co_return co_await reply;
  }
}

Task<bool> claim_by_reply(Context& ctx, const Request& request) {
  const auto set = [&] { return ctx.redis.call("SET", request.key, 1, "NX"); };
  const redis::Reply created = co_await resending(set);
  co_return !created.nil();
}

Task<bool> claim_by_token(Context& ctx, const Request& request) {
  const std::string token = ctx.random_id();
  const auto set = [&] { return ctx.redis.call("SET", request.key, token, "NX", "GET"); };
  const redis::Reply owner = co_await resending(set);
  co_return owner.nil() || owner.view() == token;
}

// The charge is keyed and resent too, so that only the claim can lose it.
template <auto claim_key>
Task<Response> handle(Context& ctx, const Request& request) {
  if (!co_await claim_key(ctx, request)) co_return Response::duplicate();
  const auto charge = [&] { return ctx.business(); };
  co_return co_await resending(charge);
}

Strategy faulty() { return {.name = "claim-by-reply", .handler = handle<claim_by_reply>}; }
Strategy fixed() { return {.name = "claim-by-token", .handler = handle<claim_by_token>}; }

TEST(ResentSetnx, ANewKeyIsReportedAsTaken) {
  const Trial trial({kReset}, scenario("payment").set("workload.effect", "gateway-keyed"));
  EXPECT_TRUE(trial.violates(faulty(), "lost-effect"));
  EXPECT_TRUE(trial.holds(fixed(), "lost-effect"));
}

}  // namespace
}  // namespace field_cases::resent_setnx
