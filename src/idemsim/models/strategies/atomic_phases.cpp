#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/models/strategies/steps.hpp"

namespace idemsim::atomic_phases {
namespace {

using namespace std::chrono_literals;

constexpr Setting<Duration> kLockTime{"lease", 90s, "how long a key's lock is honoured"};
constexpr Setting<Duration> kReapAge{kRetentionName, 72h,
                                     "how long a key's row lives, finished or not"};

constexpr std::string_view kSchema = R"(
CREATE TABLE idempotency_keys (
  id bigserial PRIMARY KEY, user_id text NOT NULL, key text NOT NULL, UNIQUE (user_id, key),
  params text NOT NULL, request text NOT NULL, recovery_point text NOT NULL DEFAULT 'started', response text,
  locked_at timestamptz DEFAULT now(), last_run_at timestamptz DEFAULT now(), created_at timestamptz DEFAULT now());
CREATE TABLE rides (key_id bigint PRIMARY KEY);
CREATE TABLE staged_receipts (id bigserial PRIMARY KEY, key_id bigint NOT NULL);)";

// The worker's copy of its key's row, which later phases never read again.
struct Key {
  std::int64_t id = 0;
  std::string recovery_point;
  std::string response;
};

// Gives a response if the request goes no further.
Task<std::optional<Response>> enter(Context& ctx, const Request& request, Key& key) {
  Transaction tx = co_await ctx.sql.begin();
  SqlResult row = co_await tx.exec(
      "SELECT id, recovery_point, response, params, locked_at > now() - $3::interval AS locked "
      "FROM idempotency_keys WHERE user_id = $1 AND key = $2 FOR UPDATE NOWAIT",
      request.user, request.key, ctx.setting(kLockTime));
  if (row.count() == 0) {
    row = co_await tx.exec(
        "INSERT INTO idempotency_keys (user_id, key, params, request) VALUES ($1, $2, $3, $4) "
        "RETURNING id, recovery_point, response",
        request.user, request.key, request.payload, request.stored());
  } else {
    if (row["params"].view() != request.payload) co_return Response::failed("409 other parameters");
    if (!row["locked"].null() && row["locked"].boolean()) co_return Response::busy();
    if (row["recovery_point"].view() == "finished")
      co_return Response::restore(row["response"].view());
    co_await tx.exec(
        "UPDATE idempotency_keys SET locked_at = now(), last_run_at = now() WHERE id = $1",
        row["id"]);
  }
  co_await tx.commit();
  key = {row["id"].integer(), row["recovery_point"].text(), row["response"].text()};
  co_return std::nullopt;
}

Task<Response> charge(Context& ctx, Transaction& tx, const Key& key) {
  const GatewayKey gateway_key("rocket-rides-" + std::to_string(key.id));
  Result<Response> charged = co_await attempt(ctx.business(tx, gateway_key));
  const bool gateway_error =
      !charged.ok() && ctx.effect_is_external() && !charged.failed_with(Failure::Kind::kCancelled);
  if (gateway_error) co_return Response::failed("503 gateway error");
  co_return co_await charged;
}

// The row lock stands in for SERIALIZABLE: of two phases at once, one fails.
Task<> run_phase(Context& ctx, Key& key) {
  Transaction tx = co_await ctx.sql.begin();
  co_await tx.exec("SELECT id FROM idempotency_keys WHERE id = $1 FOR UPDATE NOWAIT", key.id);
  if (key.recovery_point == "started") {
    co_await tx.exec("INSERT INTO rides (key_id) VALUES ($1)", key.id);
    key.recovery_point = "ride_created";
  } else if (key.recovery_point == "ride_created") {
    const Response response = co_await charge(ctx, tx, key);
    key = {key.id, response.status == Status::kDone ? "charge_created" : "finished",
           response.stored()};
  } else {
    co_await tx.exec("INSERT INTO staged_receipts (key_id) VALUES ($1)", key.id);
    key.recovery_point = "finished";
  }
  co_await tx.exec(
      "UPDATE idempotency_keys SET recovery_point = $2, response = $3, locked_at = CASE WHEN $2 <> "
      "'finished' THEN locked_at END WHERE id = $1",
      key.id, key.recovery_point, key.response);
  co_await tx.commit();
}

Task<Response> handle(Context& ctx, const Request& request) {
  Key key;
  const std::optional<Response> early = co_await enter(ctx, request, key);
  if (early) co_return *early;
  while (key.recovery_point != "finished") {
    Result<void> phase = co_await attempt(run_phase(ctx, key));
    if (!phase.ok())
      co_await ctx.sql.exec("UPDATE idempotency_keys SET locked_at = NULL WHERE id = $1", key.id);
    co_await phase;
  }
  co_return Response::restore(key.response);
}

Task<> complete_abandoned_keys(Context& ctx) {
  co_await ctx.sql.idle(5s);
  for (;;) {
    const SqlResult keys = co_await ctx.sql.exec(
        "SELECT request, created_at < now() - interval '300 s' AND last_run_at < now() - interval "
        "'60 s' FROM idempotency_keys WHERE recovery_point <> 'finished'");
    for (std::size_t row = 0; row < keys.count(); ++row) {
      if (keys.at(row, 1).boolean())
        co_await attempt(handle(ctx, ctx.restore(keys.at(row, 0).view())));
    }
    if (keys.count() > 0) {
      co_await Context::sleep(5s);
    } else {
      co_await ctx.sql.idle(5s);
    }
  }
}

}  // namespace

Strategy strategy() {
  return {
      .name = "atomic-phases",
      .summary = "Rocket Rides: recovery points in atomic phases, with a completer",
      .steps = {"create or lock the user's key row",
                "other parameters are refused, a live lock is busy, a finished key is replayed",
                "phase 1: insert the ride", "phase 2: run the effect, keyed by the row's id",
                "a decline or a gateway error is stored as final",
                "phase 3: stage the receipt, store the response and unlock",
                "after any other error, clear the lock; no phase checks that it still holds it",
                "a completer reruns keys that are unfinished after 5 minutes"},
      .settings = {kLockTime, kReapAge},
      .schema = std::string(kSchema),
      .handler = handle,
      .background = {{"completer", complete_abandoned_keys}, steps::reaper("idempotency_keys")}};
}

}  // namespace idemsim::atomic_phases
