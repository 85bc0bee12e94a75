#include <algorithm>

#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::powertools {
namespace {

constexpr Setting<Duration> kDeadline{
    "lease", std::chrono::seconds(30),
    "the invocation's remaining time; 0s stands for no Lambda context"};
constexpr Setting<Duration> kExpiry{kRetentionName, std::chrono::hours(1),
                                    "how long a record lives"};

constexpr std::string_view kClaim = R"(-- claim
local now = tonumber(ARGV[1])
local record = redis.call('HMGET', KEYS[1], 'status', 'until', 'response')
if record[1] and tonumber(record[2]) >= now then return record end
redis.call('HSET', KEYS[1], 'status', 'INPROGRESS', 'until', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
return false)";

constexpr std::string_view kComplete = R"(-- complete
redis.call('HSET', KEYS[1], 'status', 'COMPLETED', 'until', ARGV[1], 'response', ARGV[2])
return redis.call('PEXPIRE', KEYS[1], ARGV[3]))";

Task<Response> handle(Context& ctx, const Request& request) {
  const std::string key = "pay#" + request.key;
  const Duration expiry = ctx.setting(kExpiry);
  const Duration deadline =
      ctx.setting(kDeadline) > Duration(0) ? std::min(ctx.setting(kDeadline), expiry) : expiry;
  const Duration began = ctx.now().time_since_epoch();
  const redis::Reply record =
      co_await ctx.redis.call("EVAL", kClaim, 1, key, began, began + deadline, expiry);
  if (record) {
    const bool completed = record.items()[0].view() == "COMPLETED";
    co_return completed ? Response::restore(record.items()[2].view()) : Response::busy();
  }
  Result<Response> response = co_await attempt(ctx.business());
  if (response.ok()) {
    const Duration until = ctx.now().time_since_epoch() + expiry;
    co_await ctx.redis.call("EVAL", kComplete, 1, key, until, response->stored(), expiry);
  } else {
    co_await ctx.redis.call("DEL", key);
  }
  co_return co_await response;
}

}  // namespace

Strategy strategy() {
  return {.name = "powertools",
          .summary = "AWS Lambda Powertools' idempotency record, on Redis",
          .steps = {"claim the record as INPROGRESS if it is absent, expired or past its deadline, "
                    "all by the caller's clock",
                    "if the claim is refused: replay a COMPLETED record, or answer busy",
                    "run the effect; if it throws, delete the record, whoever owns it now",
                    "write COMPLETED with the response, whoever owns it now"},
          .settings = {kDeadline, kExpiry},
          .handler = handle};
}

}  // namespace idemsim::powertools
