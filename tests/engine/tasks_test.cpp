#include "support.hpp"

namespace idemsim {
namespace {

Task<Response> business_with_cleanup(Context& ctx, const Request& /*request*/) {
  return finally(ctx.business(), ctx.redis.call("INCR", "cleanups"));
}

Task<int> nested(int depth) {
  if (depth == 0) co_return 0;
  co_return 1 + co_await nested(depth - 1);
}

}  // namespace

TEST(Tasks, AFailedCallEndsTheHandlerWithARetryableErrorAfterCleanup) {
  const PlannedRun run(steady_world(), strategy_of(business_with_cleanup),
                       {fault_at(FaultKind::kReset, 1, Point::kRequest)});
  EXPECT_EQ(run.times_of("retryable connection lost").size(), 1U);
  EXPECT_EQ(run.times_of("INCR cleanups").size(), 2U);
  EXPECT_THAT(run.violated, IsEmpty());
}

TEST(Tasks, ACancelRunsCleanupAndACrashDoesNot) {
  const Strategy design = strategy_of(business_with_cleanup);
  EXPECT_EQ(PlannedRun(steady_world(), design, {fault_at(FaultKind::kCancel, 1, Point::kBefore)})
                .times_of("INCR")
                .size(),
            2U);
  EXPECT_EQ(PlannedRun(steady_world(), design, {fault_at(FaultKind::kCrash, 1, Point::kBefore)})
                .times_of("INCR")
                .size(),
            1U);
}

TEST(Tasks, AttemptShowsTheErrorsCode) {
  std::string codes;
  const PlannedRun run(
      steady_world(), strategy_of([&](Context& ctx, const Request&) -> Task<Response> {
        co_await ctx.redis.call("HSET", "h", "f", 1);
        auto wrong_type = co_await attempt(ctx.redis.call("GET", "h"));
        auto no_table = co_await attempt(ctx.sql.exec("SELECT a FROM missing"));
        codes = std::string(wrong_type.failure().code) + " " + std::string(no_table.failure().code);
        co_return co_await ctx.business();
      }));
  EXPECT_EQ(codes, "WRONGTYPE 42P01");
}

TEST(Tasks, AMillionInARowDoNotGrowTheStack) {
  int total = 0;
  const PlannedRun run(steady_world(),
                       strategy_of([&](Context& ctx, const Request&) -> Task<Response> {
                         for (int i = 0; i < 100'000; ++i) total += co_await nested(10);
                         co_return co_await ctx.business();
                       }));
  EXPECT_EQ(total, 1'000'000);
}

// g++ 12.2 lays this coroutine's frame out wrongly: it has no variable, and awaits in a condition.
TEST(Tasks, MayAwaitInAConditionWithNoLocalVariable) {
  const Strategy bare = strategy_of([](Context& ctx, const Request& request) -> Task<Response> {
    if (!co_await ctx.redis.call("SET", request.key, 1, "NX")) co_return Response::duplicate();
    co_return co_await ctx.business();
  });
  const PlannedRun run(steady_world(), bare, {fault_at(FaultKind::kDrop, 3, Point::kReply)});
  EXPECT_THAT(run.violated, ElementsAre("response-mismatch"));
}

TEST(Processes, APauseStopsTimersAndAStallDoesNot) {
  const Strategy ticking = strategy_of([](Context& ctx, const Request&) -> Task<Response> {
    ctx.spawn("timer", [](Context& timer) -> Task<> {
      co_await Context::sleep(100ms);
      co_await timer.redis.call("SET", "tick", 1);
    });
    return ctx.business();
  });
  const auto tick_under = [&](FaultKind kind) {
    return PlannedRun(steady_world(), ticking, {fault_at(kind, 1, Point::kBefore, 500ms)})
        .times_of("SET tick")
        .at(0);
  };
  EXPECT_EQ(tick_under(FaultKind::kStall), 101ms);
  EXPECT_EQ(tick_under(FaultKind::kPause), 601ms);
}

TEST(Processes, ACrashLosesTheirMemory) {
  const Strategy remembering = strategy_of([](Context& ctx, const Request&) -> Task<Response> {
    auto& known = ctx.memory<std::optional<Response>>();
    if (!known) known = co_await ctx.business();
    co_return *known;
  });
  Scenario one_server = steady_world().set("cluster.servers", "1");
  EXPECT_THAT(
      PlannedRun(one_server, remembering, {fault_at(FaultKind::kDrop, 2, Point::kReply)}).violated,
      IsEmpty());
  EXPECT_THAT(PlannedRun(one_server, remembering, {fault_at(FaultKind::kCrash, 2, Point::kBefore)})
                  .violated,
              ElementsAre("duplicate-effect"));
}

TEST(Time, ACenturyDoesNotOverflow) {
  Scenario slow = steady_world()
                      .set("faults.pause.max", "36500d")
                      .set("strategy.lease", "36000d")
                      .set("strategy.retention", "forever");
  const PlannedRun run(slow.set("callers.balancer", "round-robin"), strategy("lock-cache"),
                       {fault_at(FaultKind::kPause, 3, Point::kBefore, std::chrono::days(36'500))});
  EXPECT_THAT(run.violated, Contains("duplicate-effect"));
  EXPECT_GT(run.history().effects.at(1).at.time_since_epoch(), std::chrono::days(36'500));
}

}  // namespace idemsim
