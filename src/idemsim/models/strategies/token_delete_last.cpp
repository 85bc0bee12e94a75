#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::token_delete_last {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  if (!co_await ctx.redis.call("EXISTS", request.key)) co_return Response::duplicate();
  Response response = co_await ctx.business();
  co_await ctx.redis.call("DEL", request.key);
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {.name = "token-delete-last",
          .summary = "a one-time token, deleted after the effect",
          .steps = {"the server issues a Snowflake id as a token, and stores it in Redis",
                    "EXISTS the token, or reject", "run the effect", "DEL the token"},
          .handler = handle,
          .issuer = steps::issue_token};
}

}  // namespace idemsim::token_delete_last
