// NServiceBus looked a message up before its handler and recorded it afterwards. The unique index
// undid the second copy's SQL, but not the email that it had sent.
// https://github.com/Particular/NServiceBus/issues/4086
// https://github.com/Particular/NServiceBus.Persistence.Sql/pull/474

#include "field_cases/shared_steps.hpp"

namespace field_cases::check_then_act_inbox {
namespace {

constexpr const char* kInbox = "CREATE TABLE inbox (message_id text PRIMARY KEY)";
constexpr const char* kShippedOnce = "each order is shipped once";

// The gateway stands for the mail server.
Task<Response> ship_and_email(Business business) {
  co_await business.apply("shipment", "INSERT INTO shipments VALUES ($1)", business.request.order);
  co_await business.charge("email");
  co_return Response::done("ack");
}

Scenario shipping() {
  const Effect effect{.name = "ship-and-email",
                      .kinds = {{.name = "shipment", .verb = "was shipped"},
                                {.name = "email", .id_prefix = "mail_", .verb = "was emailed"}},
                      .schema = "CREATE TABLE shipments (order_id text)",
                      .external = true,
                      .run = ship_and_email};
  return scenario("payment").set("callers.kind", "rocketmq").with_effect(effect);
}

bool shipped_once(const Outcome& run) {
  return std::ranges::none_of(run.history.effects, [&](const EffectEntry& effect) {
    return run.history.count(effect.operation, 0) > 1;
  });
}

Task<Response> record_last(Context& ctx, const Request& message) {
  const SqlResult seen =
      co_await ctx.sql.exec("SELECT 1 FROM inbox WHERE message_id = $1", message.key);
  if (seen.count() > 0) co_return Response::done("ack");
  Transaction tx = co_await ctx.sql.begin();
  Response response = co_await ctx.business(tx);
  co_await tx.exec("INSERT INTO inbox VALUES ($1)", message.key);
  co_await tx.commit();
  co_return response;
}

// The second copy's INSERT waits for the first copy's transaction.
Task<Response> record_first(Context& ctx, const Request& message) {
  Transaction tx = co_await ctx.sql.begin();
  auto recorded = co_await attempt(tx.exec("INSERT INTO inbox VALUES ($1)", message.key));
  if (recorded.failed_with(kUniqueViolation)) co_return Response::done("ack");
  co_await recorded;
  Response response = co_await ctx.business(tx);
  co_await tx.commit();
  co_return response;
}

Strategy faulty() { return {.name = "record-last", .schema = kInbox, .handler = record_last}; }
Strategy fixed() { return {.name = "record-first", .schema = kInbox, .handler = record_first}; }

TEST(CheckThenActInbox, TwoCopiesAtOnceSendTwoEmails) {
  const Trial trial({}, shipping().always(kShippedOnce, shipped_once));
  EXPECT_TRUE(trial.violates(faulty(), "duplicate-effect"));
  EXPECT_TRUE(trial.holds(faulty(), kShippedOnce));
  EXPECT_TRUE(trial.holds(fixed()));
}

TEST(CheckThenActInbox, TheFixStillRepeatsTheEmailOfAnInterruptedAttempt) {
  EXPECT_TRUE(Trial({kCrash}, shipping()).violates(fixed(), "duplicate-effect"));
}

}  // namespace
}  // namespace field_cases::check_then_act_inbox
