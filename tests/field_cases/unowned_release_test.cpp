// Superset's distributed lock was deleted on the way out, whoever held it by then. The merged fix
// compares a token and deletes in two calls.
// https://github.com/apache/superset/pull/43462

#include "field_cases/shared_steps.hpp"

namespace field_cases::unowned_release {
namespace {

constexpr const char* kOwnLocksOnly = "no holder deletes another's lock";

Task<> delete_blindly(Context& ctx, std::string lock, std::string /*token*/) {
  co_await ctx.redis.call("DEL", lock);
}

Task<> compare_then_delete(Context& ctx, std::string lock, std::string token) {
  const redis::Reply owner = co_await ctx.redis.call("GET", lock);
  if (owner && owner.view() == token) co_await ctx.redis.call("DEL", lock);
}

Task<> compare_and_delete(Context& ctx, std::string lock, std::string token) {
  co_await ctx.redis.call("EVAL", kUnlock, 1, lock, token);
}

template <auto release>
Task<Response> handle(Context& ctx, const Request& request) {
  const std::string lock = "lock:" + request.key;
  const std::string token = ctx.random_id();
  if (!co_await ctx.redis.call("SET", lock, token, "NX", "PX", ctx.setting(kLease)))
    co_return Response::busy();
  co_return co_await finally(pay_unless_paid(ctx, request), release(ctx, lock, token));
}

Strategy design(std::string name, Handler handler) {
  return {.name = std::move(name),
          .settings = {kLease},
          .schema = kReceipts,
          .handler = std::move(handler)};
}

Strategy faulty() { return design("delete-blindly", handle<delete_blindly>); }
Strategy fixed() { return design("compare-then-delete", handle<compare_then_delete>); }
Strategy scripted() { return design("compare-and-delete", handle<compare_and_delete>); }

Scenario watching_locks() {
  return scenario("payment").always(kOwnLocksOnly, [](const Outcome& run) {
    return std::ranges::none_of(run.history.key_changes, [](const KeyEntry& entry) {
      return entry.change == KeyEntry::Change::kDeleted && entry.by != entry.creator;
    });
  });
}

TEST(UnownedRelease, WorkThatOutlastsTheLeaseDeletesTheNextHoldersLock) {
  Scenario slow_work = watching_locks();
  slow_work.faults[kStall] = {.duration = 45s, .business_only = true};
  const Trial trial({kStall}, slow_work);
  EXPECT_TRUE(trial.violates(faulty(), kOwnLocksOnly));
  EXPECT_TRUE(trial.holds(fixed(), kOwnLocksOnly));
}

TEST(UnownedRelease, OnlyAScriptClosesTheWindowBetweenTheTwoCalls) {
  const Trial trial({kStall}, watching_locks());
  EXPECT_TRUE(trial.violates(fixed(), kOwnLocksOnly));
  EXPECT_TRUE(trial.holds(scripted(), kOwnLocksOnly));
}

TEST(UnownedRelease, HoldersOverlapWithOrWithoutTheFix) {
  const Trial trial({kStall});
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.violates(fixed(), "duplicate-effect"));
}

}  // namespace
}  // namespace field_cases::unowned_release
