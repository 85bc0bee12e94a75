// What several of the designs have in common.
#pragma once

#include "field_cases/trial.hpp"

namespace field_cases {

inline constexpr Setting<Duration> kLease{"lease", 30s, "how long a lock or a claim lives"};
inline constexpr Setting<Duration> kRetention{"retention", 24h, "how long a response is kept"};

inline constexpr std::string_view kInProgress = "in-progress";

inline constexpr const char* kReceipts = "CREATE TABLE receipts (key text, response text);";

// The work behind a lock. It checks and then acts, so two holders at once can pay twice.
inline Task<Response> pay_unless_paid(Context& ctx, const Request& request, Duration work = 0s) {
  const SqlResult receipt =
      co_await ctx.sql.exec("SELECT response FROM receipts WHERE key = $1", request.key);
  if (receipt.count() > 0) co_return Response::restore(receipt.text());
  if (work > 0s) co_await Context::sleep(work);
  Transaction tx = co_await ctx.sql.begin();
  Response response = co_await ctx.business(tx);
  co_await tx.exec("INSERT INTO receipts VALUES ($1, $2)", request.key, response.stored());
  co_await tx.commit();
  co_return response;
}

// Claims a Redis key. If another attempt has it, gives the answer to send instead.
inline Task<std::optional<Response>> claim(Context& ctx, std::string key, Duration lifetime) {
  const redis::Reply record =
      co_await ctx.redis.call("SET", key, kInProgress, "NX", "GET", "PX", lifetime);
  if (record.nil()) co_return std::nullopt;
  co_return record.view() == kInProgress ? Response::busy() : Response::restore(record.view());
}

// Ends a claim: stores the business code's response or, if it fails, frees the key.
inline Task<Response> run_and_store(Context& ctx, std::string key) {
  Result<Response> response = co_await attempt(ctx.business());
  if (response.ok()) {
    co_await ctx.redis.call("SET", key, response->stored(), "PX", ctx.setting(kRetention));
  } else {
    co_await ctx.redis.call("DEL", key);
  }
  co_return co_await response;
}

inline constexpr const char* kUnlock = R"(-- unlock
if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end
return 0)";

}  // namespace field_cases
