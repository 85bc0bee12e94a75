// ShedLock judged and set a lock's expiry by each worker's own clock.
// https://github.com/lukas-krecan/ShedLock/issues/231

#include "field_cases/shared_steps.hpp"

namespace field_cases::skewed_lease {
namespace {

constexpr Setting<Duration> kLockAtMostFor{"lease", 2min, "how long the lock lives"};
constexpr Duration kJobTime = 2s;

Task<Response> by_own_clock(Context& ctx, const Request& job) {
  const WallTime now = ctx.now();
  const SqlResult taken = co_await ctx.sql.exec(
      "UPDATE shedlock SET lock_until = $3 WHERE name = $1 AND lock_until <= $2", job.order, now,
      now + ctx.setting(kLockAtMostFor));
  if (taken.count() == 0) co_return Response::busy();
  Result<Response> response = co_await attempt(pay_unless_paid(ctx, job, kJobTime));
  co_await ctx.sql.exec("UPDATE shedlock SET lock_until = $2 WHERE name = $1", job.order,
                        ctx.now());
  co_return co_await response;
}

Task<Response> by_database_clock(Context& ctx, const Request& job) {
  const SqlResult taken = co_await ctx.sql.exec(
      "UPDATE shedlock SET lock_until = now() + $2::interval WHERE name = $1 AND lock_until <= "
      "now()",
      job.order, ctx.setting(kLockAtMostFor));
  if (taken.count() == 0) co_return Response::busy();
  Result<Response> response = co_await attempt(pay_unless_paid(ctx, job, kJobTime));
  co_await ctx.sql.exec("UPDATE shedlock SET lock_until = now() WHERE name = $1", job.order);
  co_return co_await response;
}

Strategy design(std::string name, Handler handler) {
  return {.name = std::move(name),
          .settings = {kLockAtMostFor},
          .schema = std::string(kReceipts) +
                    "CREATE TABLE shedlock (name text PRIMARY KEY, lock_until timestamptz)",
          .row_per_order = "INSERT INTO shedlock VALUES ($1, now() - interval '1 day')",
          .handler = std::move(handler)};
}

Strategy faulty() { return design("own-clock", by_own_clock); }
Strategy fixed() { return design("database-clock", by_database_clock); }

TEST(SkewedLease, AWrongClockEndsALeaseThatIsStillHeld) {
  const Trial trial({kSkew}, scenario("payment").set("faults.skew.max", "3m"));
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.holds(fixed()));
}

}  // namespace
}  // namespace field_cases::skewed_lease
