#include <fmt/format.h>

#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::not_repeat_submit {
namespace {

constexpr Setting<std::string_view> kReturns{
    "returns", "object", "the method's declared result: Object, String, another type, or void",
    "object|string|typed|void"};
constexpr Setting<bool> kInTransaction{"in_transaction", false,
                                       "the database transaction encloses the aspect"};

// Lettuce waits half an hour, and sends a command again after reconnecting.
template <class... Arguments>
Task<redis::Reply> lettuce(Context& ctx, const Arguments&... command) {
  for (;;) {
    auto reply = co_await attempt(ctx.redis.call(command...).within(std::chrono::minutes(30)));
    if (!reply.failed_with(Failure::Kind::kConnectionLost)) co_return co_await reply;
  }
}

Task<Response> check_and_run(Context& ctx, const Request& request, Task<Response> business) {
  const std::string_view returns = ctx.setting(kReturns);
  const redis::Reply stored = co_await lettuce(ctx, "GET", request.key);
  if (stored && returns == "typed") co_await ctx.raise("ClassCastException");
  if (stored)
    co_return Response::done(returns == "object" ? fmt::format("{:?}", stored.view())
                                                 : stored.text());
  Response response = co_await business;
  if (response.status != Status::kDone) co_return response;
  if (returns == "void") co_return Response::done("");
  if (returns != "string") response.body = fmt::format(R"({{"result":"{}"}})", response.body);
  co_await lettuce(ctx, "SET", request.key, response.body, "PX", ctx.setting(steps::kRetention));
  co_return response;
}

Task<> unlock_if_held(RedissonLock& lock) {
  if (!co_await lock.is_locked()) co_return;
  if (co_await lock.is_held_by_current_thread()) co_await lock.unlock();
}

Task<Response> aspect(Context& ctx, const Request& request, Task<Response> business) {
  RedissonLock lock(ctx, "SPY-LOCK", Lease::fixed(ctx.setting(steps::kLease)));
  co_await lock.lock();
  if (!request.over_http) co_await ctx.raise("no HTTP request is bound to this thread");
  co_return co_await finally(check_and_run(ctx, request, std::move(business)),
                             unlock_if_held(lock));
}

Task<Response> handle(Context& ctx, const Request& request) {
  if (!ctx.setting(kInTransaction)) co_return co_await aspect(ctx, request, ctx.business());
  Transaction tx = co_await ctx.sql.begin();
  Response response = co_await aspect(ctx, request, ctx.business(tx));
  co_await tx.commit();
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {
      .name = "not-repeat-submit",
      .summary = "a Spring aspect: one global Redisson lock around a cache of JSON results",
      .steps = {"lock(lease) on one lock for all keys, waiting without limit",
                "read the token from the HTTP request; off an HTTP thread, throw and leak the lock",
                "GET the token; on a hit, return the stored string", "run the effect",
                "SET the token to the result as JSON, and return the original object",
                "finally, if isLocked and isHeldByCurrentThread, unlock"},
      .settings = {steps::kLease, steps::kRetention, kReturns, kInTransaction},
      .handler = handle};
}

}  // namespace idemsim::not_repeat_submit
