// Each strategy here pays twice after two faults. The first leaves a state that looks like a
// harmless one but for one thing, so a search that merged the two would say `held`.
#include <memory>

#include "plans.hpp"

namespace idemsim {
namespace {

using enum FaultKind;

void expect_double_charge(Scenario world, Handler handler) {
  Strategy design = strategy_of(std::move(handler));
  design.schema = "CREATE TABLE arrivals (key text PRIMARY KEY, at timestamptz DEFAULT now())";
  const Experiment experiment(world.set("check", "duplicate-effect"), design);
  EXPECT_THAT(fewest_faults(every_plan(experiment, 2)),
              ElementsAre(testing::Pair("duplicate-effect", 2)));
}

// The caller outwaits every stall, so that no retry tells of one.
Scenario short_stalls_and(FaultKind kind) {
  return small_world(3)
      .set("callers.timeout", "5s")
      .set("faults.stall.max", "800ms")
      .with_faults({kStall, kind});
}

// A careless handler frees the claim after an error, though the payment may have been made.
Task<Response> claim_and_pay(Context& ctx, bool careless) {
  if (!co_await ctx.redis.call("SET", "claim", "1", "NX")) co_return Response::duplicate();
  auto paid = co_await attempt(ctx.business());
  if (!paid.ok() && careless) co_await ctx.redis.call("DEL", "claim");
  co_return co_await paid;
}

Task<Response> careless_if_slow(Context& ctx, const Request& /*request*/) {
  co_await ctx.redis.call("GET", "untimed");
  const Time began = ctx.steady_now();
  co_await ctx.redis.call("GET", "timed");
  co_return co_await claim_and_pay(ctx, ctx.steady_now() - began > 500ms);
}

Task<Response> careless_if_sql_says_slow(Context& ctx, const Request& request) {
  co_await ctx.sql.exec("INSERT INTO arrivals (key) VALUES ($1) ON CONFLICT DO NOTHING",
                        request.key);
  const SqlResult slow =
      co_await ctx.sql.exec("SELECT at < now() - interval '500 ms' FROM arrivals");
  co_return co_await claim_and_pay(ctx, slow.at(0, 0).boolean());
}

Task<> look_up(Context& ctx, std::shared_ptr<bool> failed) {
  const auto reply = co_await attempt(ctx.redis.call("GET", "flag"));
  *failed = !reply.ok();
}

Task<Response> careless_if_helper_fails(Context& ctx, const Request& /*request*/) {
  const auto failed = std::make_shared<bool>();
  const Job helper = ctx.spawn("helper", [failed](Context& own) { return look_up(own, failed); });
  co_await helper.join();
  co_return co_await claim_and_pay(ctx, *failed);
}

// A failed look for the payment gives the claim 10 s to live, which only a long fault outlasts.
Task<Response> shorten_the_claim_on_error(Context& ctx, const Request& request) {
  const Time began = ctx.steady_now();
  auto paid =
      co_await attempt(ctx.sql.exec("SELECT id FROM payments WHERE order_id = $1", request.order));
  if (!paid.ok()) {
    co_await ctx.redis.call("PEXPIRE", "claim", 10s);
    co_return Response::busy();
  }
  if (paid->count() > 0) co_return Response::duplicate();
  const bool claimed = static_cast<bool>(co_await ctx.redis.call("SET", "claim", "1", "NX"));
  if (!claimed || ctx.steady_now() - began > 500ms) co_return Response::busy();
  co_return co_await ctx.business();
}

}  // namespace

TEST(StatesAreToldApart, ByWhatAClockShowed) {
  expect_double_charge(short_stalls_and(kReset), careless_if_slow);
}

TEST(StatesAreToldApart, ByWhatAReplySaid) {
  expect_double_charge(short_stalls_and(kReset), careless_if_sql_says_slow);
}

TEST(StatesAreToldApart, ByWhatAHelperFound) {
  expect_double_charge(small_world(3).with_faults({kDrop, kReset}), careless_if_helper_fails);
}

TEST(StatesAreToldApart, ByHowLongAnOpenFaultCanLast) {
  expect_double_charge(
      small_world(3).set("faults.stall.max", "5s").with_faults({kStall, kDelay, kReset}),
      shorten_the_claim_on_error);
}

}  // namespace idemsim
