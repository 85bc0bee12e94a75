// Redisson started a lock's watchdog from the reply to the acquire, even if the thread that asked
// for the lock had been interrupted and had left.
// https://github.com/redisson/redisson/issues/2714
// https://github.com/redisson/redisson/pull/3826

#include "field_cases/shared_steps.hpp"

namespace field_cases::watchdog_outlives_holder {
namespace {

constexpr const char* kRenew = R"(-- renew
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('PEXPIRE', KEYS[1], ARGV[2]))";

// Shared by the handler and the client's event loop, either of which may outlive the other.
struct Lock {
  std::string name;
  std::string token;
  bool held = false;
  Job watchdog;
};

Task<> keep_renewing(Context& ctx, std::shared_ptr<Lock> lock) {
  const Duration lease = ctx.setting(kLease);
  for (;;) {
    co_await Context::sleep(lease / 3);
    if (!co_await ctx.redis.call("EVAL", kRenew, 1, lock->name, lock->token, lease)) co_return;
  }
}

Task<> acquire(Context& ctx, std::shared_ptr<Lock> lock) {
  const redis::Reply granted =
      co_await ctx.redis.call("SET", lock->name, lock->token, "NX", "PX", ctx.setting(kLease));
  if (!granted) co_return;
  lock->held = true;
  lock->watchdog = ctx.spawn("watchdog", [lock](Context& own) { return keep_renewing(own, lock); });
}

Task<> unlock(Context& ctx, std::shared_ptr<Lock> lock) {
  lock->watchdog.cancel();
  co_await ctx.redis.call("EVAL", kUnlock, 1, lock->name, lock->token);
}

template <bool cancels_on_interrupt>
Task<Response> handle(Context& ctx, const Request& request) {
  const auto lock = std::make_shared<Lock>();
  lock->name = "lock:" + request.key;
  lock->token = ctx.random_id();
  const Job pending = ctx.spawn("acquire", [lock](Context& own) { return acquire(own, lock); });
  auto waited = co_await attempt(pending.join());
  if (cancels_on_interrupt && !waited.ok()) {
    pending.cancel();
    lock->watchdog.cancel();
  }
  co_await waited;
  if (!lock->held) co_return Response::busy();
  co_return co_await finally(pay_unless_paid(ctx, request), unlock(ctx, lock));
}

Strategy faulty() {
  return {
      .name = "just-leave", .settings = {kLease}, .schema = kReceipts, .handler = handle<false>};
}

Strategy fixed() {
  return {.name = "cancel-too", .settings = {kLease}, .schema = kReceipts, .handler = handle<true>};
}

// Twenty leases. The default hour would be spent on renewals.
Scenario ten_minutes() { return scenario("payment").set("settle", "10m"); }

TEST(WatchdogOutlivesHolder, AnInterruptedAcquireIsRenewedForEver) {
  const Trial trial({kCancel}, ten_minutes());
  EXPECT_TRUE(trial.violates(faulty(), "stuck"));
  EXPECT_TRUE(trial.holds(fixed(), "stuck"));
}

TEST(WatchdogOutlivesHolder, ACrashHidesTheBug) {
  EXPECT_TRUE(Trial({kCrash}, ten_minutes()).holds(faulty(), "stuck"));
}

}  // namespace
}  // namespace field_cases::watchdog_outlives_holder
