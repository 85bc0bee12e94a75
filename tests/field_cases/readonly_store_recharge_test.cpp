// Twilio recharged a card whenever the balance in Redis was low. Redis came back from a restart
// empty and read-only, so each charge went through and no credit did.
// https://www.twilio.com/blog/2013/07/billing-incident-post-mortem-breakdown-analysis-and-root-cause.html

#include "field_cases/shared_steps.hpp"

namespace field_cases::readonly_store_recharge {
namespace {

constexpr std::int64_t kRecharge = 100;
constexpr const char* kReconciled = "each charge is credited";

// Both designs bill an account one request at a time, by locking its row in the ledger.
constexpr const char* kLockAccount = "SELECT balance FROM ledger WHERE account = $1 FOR UPDATE";

Task<Response> trust_redis(Context& ctx, const Request& usage) {
  Transaction tx = co_await ctx.sql.begin();
  co_await tx.exec(kLockAccount, usage.order);
  const redis::Reply balance = co_await ctx.redis.call("GET", "balance:" + usage.order);
  if (balance.nil() || balance.integer() <= 0) {
    co_await ctx.business();
    co_await ctx.redis.call("INCRBY", "balance:" + usage.order, kRecharge);
  }
  co_await tx.commit();
  co_return Response::done("billed");
}

Task<Response> trust_ledger(Context& ctx, const Request& usage) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult account = co_await tx.exec(kLockAccount, usage.order);
  std::int64_t balance = account.integer();
  if (balance <= 0) {
    co_await ctx.business();
    balance += kRecharge;
    co_await tx.exec("UPDATE ledger SET balance = $2 WHERE account = $1", usage.order, balance);
  }
  co_await tx.commit();
  co_await ctx.redis.call("SET", "balance:" + usage.order, balance);
  co_return Response::done("billed");
}

Strategy design(std::string name, Handler handler) {
  return {.name = std::move(name),
          .schema = "CREATE TABLE ledger (account text PRIMARY KEY, balance bigint)",
          .row_per_order = "INSERT INTO ledger VALUES ($1, 0)",
          .handler = std::move(handler)};
}

Strategy faulty() { return design("trust-redis", trust_redis); }
Strategy fixed() { return design("trust-ledger", trust_ledger); }

bool reconciled(const Outcome& run) {
  return std::ranges::all_of(run.history.effects, [&](const EffectEntry& charge) {
    const redis::Reply balance = run.redis("GET", "balance:" + name_of(charge.operation));
    return balance && balance.integer() == kRecharge * run.history.count(charge.operation, 0);
  });
}

TEST(ReadonlyStoreRecharge, ChargesRepeatWhileCreditsAreRefused) {
  const Trial trial({kReadOnly}, scenario("gateway-payment").always(kReconciled, reconciled));
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.violates(faulty(), kReconciled));
  EXPECT_TRUE(trial.holds(fixed()));
}

TEST(ReadonlyStoreRecharge, ALostBalanceIsRechargedToo) {
  const Scenario world = scenario("gateway-payment");
  EXPECT_TRUE(Trial({kFailover}, world).violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(Trial({kFailover, kReadOnly}, world).holds(fixed()));
}

}  // namespace
}  // namespace field_cases::readonly_store_recharge
