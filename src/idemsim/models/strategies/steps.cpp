#include "idemsim/models/strategies/steps.hpp"

#include "idemsim/models/clients/snowflake.hpp"

namespace idemsim::steps {
namespace {

constexpr std::string_view kCompareAndDelete = R"(-- delete if equal
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('DEL', KEYS[1]))";

Task<> reap(Context& ctx, std::string table) {
  const Duration retention = ctx.setting(kRowRetention);
  if (retention == kDurationMax) co_return;
  const std::string oldest_row = "SELECT min(created_at), now() FROM " + table;
  const std::string purge = "DELETE FROM " + table + " WHERE created_at <= now() - $1::interval";
  for (;;) {
    co_await ctx.sql.idle(std::chrono::seconds(1));
    for (;;) {
      const SqlResult oldest = co_await ctx.sql.exec(oldest_row);
      if (oldest.at(0, 0).null()) break;
      co_await Context::sleep(oldest.at(0, 0).timestamp() + retention -
                              oldest.at(0, 1).timestamp());
      co_await ctx.sql.exec(purge, retention);
    }
  }
}

}  // namespace

Task<Response> under_redis_lock(Context& ctx, const Request& request, Task<Response> body) {
  const std::string lock = "lock:" + request.key;
  const std::string token = ctx.random_id();
  if (!co_await ctx.redis.call("SET", lock, token, "NX", "PX", ctx.setting(kLease)))
    co_return Response::busy();
  Result<Response> response = co_await attempt(std::move(body));
  if (ctx.setting(kReleaseByScript)) {
    co_await ctx.redis.call("EVAL", kCompareAndDelete, 1, lock, token);
  } else {
    co_await ctx.redis.call("DELEX", lock, "IFEQ", token);
  }
  co_return co_await response;
}

Task<Response> replay_or_run(Context& ctx, const Request& request) {
  const std::string result = "result:" + request.key;
  const redis::Reply stored = co_await ctx.redis.call("GET", result);
  if (stored) co_return Response::restore(stored.view());
  Response response = co_await ctx.business();
  co_await ctx.redis.call("SET", result, response.stored(), "PX", ctx.setting(kRetention));
  co_return response;
}

Task<Response> check_then_insert(Context& ctx, const Request& request) {
  const SqlResult seen = co_await ctx.sql.exec("SELECT 1 FROM dedupe WHERE key = $1", request.key);
  if (seen.count() > 0) co_return Response::duplicate();
  Response response = co_await ctx.business();
  auto recorded =
      co_await attempt(ctx.sql.exec("INSERT INTO dedupe (key) VALUES ($1)", request.key));
  if (recorded.failed_with(kUniqueViolation)) co_return Response::duplicate();
  co_await recorded;
  co_return response;
}

Task<Response> dedupe_and_replay(Context& ctx, const Request& request, TransactionalWork work) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult claim =
      co_await tx.exec("INSERT INTO dedupe (key) VALUES ($1) ON CONFLICT DO NOTHING", request.key);
  if (claim.count() == 0) {
    const SqlResult stored =
        co_await tx.exec("SELECT response FROM dedupe WHERE key = $1", request.key);
    // The reaper may have come between the two statements.
    co_return stored.count() > 0 ? Response::restore(stored.text()) : Response::busy();
  }
  Response response = co_await work(ctx, tx, request);
  co_await tx.exec("UPDATE dedupe SET response = $2 WHERE key = $1", request.key,
                   response.stored());
  co_await tx.commit();
  co_return response;
}

Task<std::optional<Response>> fenced_result(Context& ctx, const Request& request) {
  const SqlResult stored = co_await ctx.sql.exec(
      "SELECT response FROM orders WHERE id = $1 AND key = $2", request.order, request.key);
  if (stored.count() == 0) co_return std::nullopt;
  co_return Response::restore(stored.text());
}

Task<Response> run_behind_fence(Context& ctx, const Request& request, std::string_view fence,
                                std::int64_t token) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult fenced = co_await tx.exec(fence, request.order, token);
  if (fenced.count() == 0) co_return Response::busy();
  Response response = co_await ctx.business(tx);
  co_await tx.exec("UPDATE orders SET key = $2, response = $3 WHERE id = $1", request.order,
                   request.key, response.stored());
  co_await tx.commit();
  co_return response;
}

Task<Response> issue_token(Context& ctx, const Request& /*request*/) {
  std::string token = std::to_string(co_await next_snowflake(ctx));
  co_await ctx.redis.call("SET", token, "issued");
  co_return Response::done(std::move(token));
}

BackgroundTask reaper(std::string table) {
  return {"reaper", [table = std::move(table)](Context& ctx) { return reap(ctx, table); }};
}

}  // namespace idemsim::steps
