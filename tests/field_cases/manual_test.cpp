// The examples of docs/writing-a-strategy.md that no field case supplies.
#include <filesystem>
#include <fstream>
#include <set>

#include <gmock/gmock.h>

#include "field_cases/shared_steps.hpp"

namespace field_cases::manual {
namespace {

Task<Response> handle(Context& ctx, const Request& request) {
  Transaction tx = co_await ctx.sql.begin();
  const SqlResult fresh =
      co_await tx.exec("INSERT INTO seen (key) VALUES ($1) ON CONFLICT DO NOTHING", request.key);
  if (fresh.count() > 0) {
    co_await ctx.business(tx);
    co_await tx.commit();
  }
  co_return Response::done("accepted");
}

Strategy seen_keys() {
  return {
      .name = "seen-keys", .schema = "CREATE TABLE seen (key text PRIMARY KEY)", .handler = handle};
}

TEST(Payments, AreIdempotent) {
  EXPECT_TRUE(verify(scenario("payment"), seen_keys(), {.out = ""}));
}

Task<Response> ask_then_charge(Context& ctx, const Request& request) {
  const Response earlier = co_await ctx.gateway.status(request).within(2s);
  if (earlier.status == Status::kDone) co_return earlier;
  co_return co_await ctx.business();
}

TEST(Manual, TwoCopiesCanBothFindNoCharge) {
  const Strategy design{.name = "ask-then-charge", .handler = ask_then_charge};
  EXPECT_TRUE(Trial({}, scenario("gateway-payment")).violates(design, "duplicate-effect"));
}

Task<Response> enqueue(Context& ctx, const Request& request) {
  co_await ctx.sql.exec("INSERT INTO outbox (request) VALUES ($1)", request.stored());
  co_return Response::done("accepted");
}

Task<> relay(Context& ctx) {
  for (;;) {
    co_await ctx.sql.idle(100ms);
    const SqlResult rows = co_await ctx.sql.exec("SELECT id, request FROM outbox ORDER BY id");
    for (std::size_t row = 0; row < rows.count(); ++row) {
      co_await ctx.broker.publish(ctx.restore(rows.at(row, 1).view()));
      co_await ctx.sql.exec("DELETE FROM outbox WHERE id = $1", rows.at(row, 0));
    }
  }
}

Strategy queued() {
  return {.name = "queued",
          .schema =
              "CREATE TABLE seen (key text PRIMARY KEY);"
              "CREATE TABLE outbox (id bigserial PRIMARY KEY, request text)",
          .handler = enqueue,
          .consumer = handle,
          .background = {{.name = "relay", .run = relay}}};
}

TEST(Manual, AnOutboxSurvivesCrashesAndResets) {
  EXPECT_TRUE(Trial({kCrash, kReset}).holds(queued()));
}

Task<Response> issue_key(Context& ctx, const Request& /*request*/) {
  const std::int64_t id = co_await next_snowflake(ctx);
  co_return Response::done(std::to_string(id));
}

TEST(Manual, IssuedKeysCollideIfServersShareAWorkerId) {
  Strategy design = seen_keys();
  design.issuer = issue_key;
  Scenario world = scenario("payment");
  EXPECT_TRUE(Trial({}, world).holds(design));
  world.cluster.shared_worker_id = true;
  EXPECT_TRUE(Trial({}, world).violates(design, "lost-effect"));
}

struct SeenHere {
  std::set<std::string> keys;
};

Task<Response> remember_locally(Context& ctx, const Request& request) {
  if (ctx.memory<SeenHere>().keys.insert(request.key).second) co_await ctx.business();
  co_return Response::done("accepted");
}

TEST(Manual, MemoryServesOneProcessUntilItCrashes) {
  const Strategy design{.name = "remember-locally", .handler = remember_locally};
  const Scenario alone = scenario("payment").set("cluster.servers", "1");
  EXPECT_TRUE(Trial({}, alone).holds(design));
  EXPECT_TRUE(Trial({kCrash}, alone).violates(design, "duplicate-effect"));
}

Task<Response> with_redisson(Context& ctx, const Request& request) {
  RedissonLock lock(ctx, "lock:" + request.key, Lease::watchdog(ctx.setting(kLease)));
  if (!co_await lock.try_lock()) co_return Response::busy();
  co_return co_await finally(pay_unless_paid(ctx, request), lock.unlock());
}

TEST(Manual, AWatchdogSurvivesAStallButNotAPause) {
  const Strategy design{
      .name = "redisson", .settings = {kLease}, .schema = kReceipts, .handler = with_redisson};
  EXPECT_TRUE(Trial({kStall}).holds(design));
  EXPECT_TRUE(Trial({kPause}).violates(design, "duplicate-effect"));
}

Scenario audited_payments() {
  return scenario("payment")
      .always("one payment for each key",
              [](const Outcome& run) {
                return run.sql("SELECT count(*) FROM payments").integer() ==
                       run.sql("SELECT count(*) FROM seen").integer();
              })
      .sometimes("a request is repeated",
                 [](const Outcome& run) { return run.history.operations.front().requests > 1; });
}

TEST(Manual, OwnPropertiesSeeTheFinalState) {
  EXPECT_TRUE(Trial({kCrash}, audited_payments()).holds(seen_keys()));
}

Task<Response> without_locals(Context& ctx, const Request& request) {
  if (co_await ctx.redis.call("SET", request.key, 1, "NX")) co_await ctx.business();
  co_return Response::done("accepted");
}

TEST(Manual, ACoroutineWithoutLocalsRuns) {
  const Strategy design{.name = "without-locals", .handler = without_locals};
  EXPECT_TRUE(Trial({}).holds(design));
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

std::string contents(const std::filesystem::path& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

TEST(Manual, EverySnippetIsCompiledInThisFolder) {
  const std::filesystem::path root = IDEMSIM_SOURCE_DIR;
  std::string sources;
  for (const auto& file : std::filesystem::directory_iterator(root / "tests/field_cases"))
    sources += without_spaces(contents(file.path()));
  const std::string page = contents(root / "docs/writing-a-strategy.md");
  constexpr std::string_view kOpening = "```cpp\n";
  ASSERT_NE(page.find(kOpening), std::string::npos);
  for (auto at = page.find(kOpening); at != std::string::npos; at = page.find(kOpening, at)) {
    at += kOpening.size();
    const std::string snippet = page.substr(at, page.find("```", at) - at);
    EXPECT_NE(sources.find(without_spaces(snippet)), std::string::npos) << snippet;
  }
}

}  // namespace
}  // namespace field_cases::manual
