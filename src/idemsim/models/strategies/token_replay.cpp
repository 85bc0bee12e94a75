#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::token_replay {
namespace {

constexpr std::string_view kStart = R"(-- issued to running
local state = redis.call('GET', KEYS[1])
if state == 'issued' then redis.call('SET', KEYS[1], 'running') end
return state)";
constexpr std::string_view kResultMark = "=";

Task<Response> handle(Context& ctx, const Request& request) {
  const redis::Reply state = co_await ctx.redis.call("EVAL", kStart, 1, request.key);
  if (!state) co_return Response::failed("unknown token");
  if (state.view().starts_with(kResultMark))
    co_return Response::restore(state.view().substr(kResultMark.size()));
  if (state.view() != "issued") co_return Response::busy();
  Response response = co_await ctx.business();
  co_await ctx.redis.call("SET", request.key, std::string(kResultMark) + response.stored(), "PX",
                          ctx.setting(steps::kRetention));
  co_return response;
}

}  // namespace

Strategy strategy() {
  return {.name = "token-replay",
          .summary = "a one-time token that comes to hold the result",
          .steps = {"the server issues a Snowflake id as a token, and stores it in Redis",
                    "move the token from issued to running in one script; if it is running, answer "
                    "busy; if it holds a result, replay it",
                    "run the effect", "SET the result under the token"},
          .settings = {steps::kRetention},
          .handler = handle,
          .issuer = steps::issue_token};
}

}  // namespace idemsim::token_replay
