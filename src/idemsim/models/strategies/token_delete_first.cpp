#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::token_delete_first {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  if (!co_await ctx.redis.call("EXISTS", request.key)) co_return Response::duplicate();
  if (!co_await ctx.redis.call("DEL", request.key)) co_return Response::duplicate();
  co_return co_await ctx.business();
}

}  // namespace

Strategy strategy() {
  return {.name = "token-delete-first",
          .summary = "a one-time token, deleted before the effect: at most once",
          .steps = {"the server issues a Snowflake id as a token, and stores it in Redis",
                    "EXISTS the token, or reject", "DEL the token; if nothing was deleted, reject",
                    "run the effect"},
          .handler = handle,
          .issuer = steps::issue_token};
}

}  // namespace idemsim::token_delete_first
