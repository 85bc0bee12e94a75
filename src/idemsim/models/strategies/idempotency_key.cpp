#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::idempotency_key {
namespace {

constexpr Setting<Duration> kLockTimeout{
    "lock_timeout", Duration(200),
    "how long a repeat waits for a running request, holding a connection"};

constexpr std::string_view kSchema = R"(
CREATE TABLE idempotency_keys (
  user_id text, key text, PRIMARY KEY (user_id, key), fingerprint text NOT NULL, response text,
  created_at timestamptz NOT NULL DEFAULT now()))";

Task<Transaction> claim(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  co_await tx.exec("SET LOCAL lock_timeout = " + std::to_string(ctx.setting(kLockTimeout).count()));
  co_await tx.exec(
      "INSERT INTO idempotency_keys (user_id, key, fingerprint) VALUES ($1, $2, $3) ON CONFLICT DO "
      "NOTHING",
      request.user, request.key, request.payload);
  co_return tx;
}

Task<Response> run_once(Context& ctx, const Request& request) {
  if (ctx.effect_is_external()) {
    // A charge outlives a rollback, so the key must stay bound to this payload too.
    Transaction binding = co_await claim(ctx, request);
    co_await binding.commit();
  }
  Transaction tx = co_await claim(ctx, request);
  const SqlResult row = co_await tx.exec(
      "SELECT fingerprint, response FROM idempotency_keys WHERE user_id = $1 AND key = $2 FOR "
      "UPDATE",
      request.user, request.key);
  if (row.count() == 0) co_return Response::busy();
  if (row["fingerprint"].view() != request.payload) co_return Response::failed("422 key reused");
  if (!row["response"].null()) co_return Response::restore(row["response"].view());

  const GatewayKey scoped(request.user + ":" + request.key);
  Response response = co_await ctx.business(tx, scoped);
  co_await tx.exec("UPDATE idempotency_keys SET response = $3 WHERE user_id = $1 AND key = $2",
                   request.user, request.key, response.stored());
  co_await tx.commit();
  co_return response;
}

Task<Response> handle(Context& ctx, const Request& request) {
  Result<Response> response = co_await attempt(run_once(ctx, request));
  if (response.failed_with(kLockNotAvailable)) co_return Response::busy();
  co_return co_await response;
}

}  // namespace

Strategy strategy() {
  return {
      .name = "idempotency-key",
      .summary =
          "the IETF Idempotency-Key draft: a user's key, a fingerprint and the response, in the "
          "business transaction",
      .steps =
          {"before a gateway call only: commit the key with the payload's fingerprint",
           "BEGIN, with a lock timeout; a request that waits longer answers busy",
           "INSERT the user's key and the fingerprint ON CONFLICT DO NOTHING, and lock the row",
           "another fingerprint gets 422; a stored response is replayed",
           "run the effect, passing the user's key on to a gateway", "store the response; COMMIT"},
      .settings = {kLockTimeout, steps::kRowRetention},
      .schema = std::string(kSchema),
      .handler = handle,
      .background = {steps::reaper("idempotency_keys")}};
}

}  // namespace idemsim::idempotency_key
