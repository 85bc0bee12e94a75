// Each property fires in one run, and nearly does in another that differs in one thing.
#include "support.hpp"

namespace idemsim {
namespace {

Fault lost_reply(std::uint32_t last_step) {
  return fault_at(FaultKind::kDrop, last_step, Point::kReply);
}

Strategy answering(const Response& response) {
  return strategy_of(
      [response](Context&, const Request&) -> Task<Response> { co_return response; });
}

Scenario steady_with(std::string_view effect) {
  return steady_world().set("workload.effect", effect);
}

}  // namespace

TEST(DuplicateEffect, FiresWhenAPauseOutlastsTheLease) {
  const PlannedRun run(steady_world().set("callers.balancer", "round-robin"),
                       strategy("lock-cache"),
                       {fault_at(FaultKind::kPause, 3, Point::kBefore, 40s)});
  EXPECT_THAT(run.violated, Contains("duplicate-effect"));
}

TEST(DuplicateEffect, NearlyFiresWhenThePauseEndsJustInTime) {
  const PlannedRun run(steady_world().set("callers.balancer", "round-robin"),
                       strategy("lock-cache"),
                       {fault_at(FaultKind::kPause, 3, Point::kBefore, 29'990ms)});
  EXPECT_THAT(run.violated, IsEmpty());
  EXPECT_GT(run.history()[OperationId{0}].requests, 5U);
}

TEST(DuplicateEffect, IgnoresAStatementThatWasRolledBack) {
  const PlannedRun run(steady_world(), strategy("dedupe-replay"),
                       {fault_at(FaultKind::kCrash, 5, Point::kBefore)});
  EXPECT_EQ(run.times_of("INSERT INTO payments").size(), 2U);
  EXPECT_THAT(run.violated, IsEmpty());
}

TEST(DuplicateEffect, IgnoresAStatementThatASavepointUndid) {
  const auto twice = [](bool undo) {
    return strategy_of([undo](Context& ctx, const Request&) -> Task<Response> {
      Transaction tx = co_await ctx.sql.begin();
      co_await tx.exec("SAVEPOINT s");
      co_await ctx.business(tx);
      const char* ending = undo ? "ROLLBACK TO SAVEPOINT s" : "RELEASE SAVEPOINT s";
      co_await tx.exec(ending);
      Response response = co_await ctx.business(tx);
      co_await tx.commit();
      co_return response;
    });
  };
  EXPECT_THAT(PlannedRun(steady_world(), twice(true)).violated, IsEmpty());
  EXPECT_THAT(PlannedRun(steady_world(), twice(false)).violated, ElementsAre("duplicate-effect"));
}

TEST(DuplicateEffect, IgnoresARepeatThatChangesNothingAndAnyRead) {
  EXPECT_THAT(PlannedRun(steady_with("sql-assign"), strategy("none"), {lost_reply(2)}).violated,
              IsEmpty());
  EXPECT_THAT(PlannedRun(steady_with("sql-select"), strategy("none"), {lost_reply(2)}).violated,
              IsEmpty());
  EXPECT_THAT(PlannedRun(steady_with("sql-increment"), strategy("none"), {lost_reply(2)}).violated,
              Contains("duplicate-effect"));
}

TEST(DuplicateEffect, CountsALateDuplicateThatUndoesANewerWrite) {
  const Fault late = fault_at(FaultKind::kDuplicate, 0, Point::kRequest, 5s, "order-1/attempt-1");
  EXPECT_THAT(
      PlannedRun(scenario("aba").set("strategy.name", "none"), strategy("none"), {late}).violated,
      ElementsAre("duplicate-effect"));
}

TEST(LostEffect, FiresWhenTheTokenIsSpentAndTheEffectIsNot) {
  const Fault crash =
      fault_at(FaultKind::kCrash, 3, Point::kBefore, std::nullopt, "order-1/attempt-2/copy-1");
  EXPECT_THAT(PlannedRun(steady_world(), strategy("token-delete-first"), {crash}).violated,
              ElementsAre("lost-effect"));
}

TEST(LostEffect, NearlyFiresWhenTheRejectionComesBeforeTheEffect) {
  const Fault stall =
      fault_at(FaultKind::kStall, 3, Point::kBefore, 100s, "order-1/attempt-2/copy-1");
  const PlannedRun run(steady_world(), strategy("token-delete-first"), {stall});
  EXPECT_LT(run.history().responses.front().at, run.history().effects.front().at);
  EXPECT_THAT(run.violated, Not(Contains("lost-effect")));
}

TEST(LostEffect, FiresWhenTheCommitIsForgotten) {
  const Strategy forgetful = strategy_of([](Context& ctx, const Request&) -> Task<Response> {
    Transaction tx = co_await ctx.sql.begin();
    co_return co_await ctx.business(tx);
  });
  EXPECT_THAT(PlannedRun(steady_world(), forgetful).violated, ElementsAre("lost-effect"));
}

TEST(ResponseMismatch, FiresThoughTheFirstResponseWasNeverDelivered) {
  EXPECT_THAT(PlannedRun(steady_world(), strategy("dedupe-table"), {lost_reply(5)}).violated,
              ElementsAre("response-mismatch"));
}

TEST(ResponseMismatch, NearlyFiresWhenTheOtherResponseIsRetryable) {
  const PlannedRun run(steady_world(), strategy("lock-cache"),
                       {fault_at(FaultKind::kStall, 3, Point::kBefore, 3s)});
  EXPECT_THAT(run.times_of("busy"), Not(IsEmpty()));
  EXPECT_EQ(run.history().responses.size(), 2U);
  EXPECT_THAT(run.violated, IsEmpty());
}

TEST(WrongResponse, FiresOnAFailureThatHadItsEffect) {
  const Strategy pessimist = strategy_of([](Context& ctx, const Request&) -> Task<Response> {
    co_await ctx.business();
    co_return Response::failed("sorry");
  });
  EXPECT_THAT(PlannedRun(steady_world(), pessimist).violated, ElementsAre("wrong-response"));
}

TEST(WrongResponse, FiresOnAnotherOperationsAnswerInAnyShape) {
  Scenario shared = steady_world().set("workload.operations", "2").set("callers.keys", "share");
  EXPECT_THAT(PlannedRun(shared, strategy("dedupe-replay")).violated, Contains("wrong-response"));
  EXPECT_THAT(PlannedRun(shared, strategy("not-repeat-submit")).violated,
              Contains("wrong-response"));
  EXPECT_THAT(PlannedRun(shared, strategy("outbox")).violated, Contains("wrong-response"));
}

TEST(WrongResponse, NearlyFiresOnADeclineOrARefusedReuse) {
  const PlannedRun declined(steady_with("gateway").set("gateway.declines", "100%"),
                            strategy("idempotency-key"));
  EXPECT_EQ(declined.history().responses.at(0).status, Status::kFailed);
  EXPECT_THAT(declined.violated, IsEmpty());
  const PlannedRun reused(
      steady_world().set("workload.operations", "2").set("callers.keys", "reuse"),
      strategy("idempotency-key"));
  EXPECT_EQ(reused.history().responses.at(1).status, Status::kFailed);
  EXPECT_THAT(reused.violated, IsEmpty());
}

TEST(Stuck, FiresWhenSettlingEndsBeforeTheLeaseDoes) {
  const Fault crash = fault_at(FaultKind::kCrash, 2, Point::kBefore);
  EXPECT_THAT(
      PlannedRun(steady_world().set("settle", "20s"), strategy("lock-cache"), {crash}).violated,
      ElementsAre("stuck"));
}

TEST(Stuck, NearlyFiresWhenTheLeaseEndsFirst) {
  const Fault crash = fault_at(FaultKind::kCrash, 2, Point::kBefore);
  EXPECT_THAT(
      PlannedRun(steady_world().set("settle", "30s"), strategy("lock-cache"), {crash}).violated,
      IsEmpty());
  EXPECT_THAT(
      PlannedRun(steady_world().set("strategy.lease", "20d"), strategy("lock-cache"), {crash})
          .violated,
      IsEmpty());
}

TEST(Verdicts, AStrategyThatRefusesEverythingDoesNotHold) {
  EXPECT_THAT(violated(check_runs(scenario("payment"), answering(Response::failed("no")), 50)),
              ElementsAre("wrong-response"));
  EXPECT_THAT(violated(check_runs(scenario("payment"), answering(Response::duplicate()), 50)),
              ElementsAre("lost-effect"));
  EXPECT_THAT(violated(check_runs(scenario("payment"), answering(Response::done("ok")), 50)),
              ElementsAre("lost-effect"));
  EXPECT_THAT(violated(check_runs(scenario("payment"), answering(Response::busy()), 50)),
              ElementsAre("stuck"));
}

TEST(Verdicts, AReusedKeyExcusesTheRefusalOfOnlyOneOperation) {
  EXPECT_THAT(violated(check_runs(scenario("payment").set("callers.keys", "reuse"),
                                  answering(Response::failed("no")), 50)),
              ElementsAre("wrong-response"));
}

TEST(Verdicts, TwoPurchasesAtOnePriceAreNoRepeat) {
  Strategy by_amount = strategy("dedupe-replay");
  by_amount.handler = [inner = by_amount.handler](Context& ctx,
                                                  const Request& request) -> Task<Response> {
    Request renamed = request;
    renamed.key = request.user + std::to_string(request.amount);
    co_return co_await inner(ctx, renamed);
  };
  EXPECT_THAT(violated(check_runs(scenario("payment"), by_amount, 50)), Contains("lost-effect"));
}

TEST(Verdicts, AWriteThatFindsNoRowIsNoEffect) {
  const auto crediting = [](std::vector<std::string> wallets) {
    Scenario world = steady_world().set("workload.effect", "credit");
    world.effect_code =
        Effect{.name = "credit",
               .kinds = {{"credit"}},
               .schema =
                   "CREATE TABLE wallets (id text, balance bigint); INSERT INTO wallets VALUES "
                   "('main', 0)",
               .run = [wallets = std::move(wallets)](Business business) -> Task<Response> {
                 for (const std::string& wallet : wallets) {
                   co_await business.apply(
                       "credit", "UPDATE wallets SET balance = balance + 1 WHERE id = $1", wallet);
                 }
                 co_return Response::done("");
               }};
    return PlannedRun(world, strategy("none")).violated;
  };
  EXPECT_THAT(crediting({"missing"}), ElementsAre("lost-effect"));
  EXPECT_THAT(crediting({"missing", "main"}), IsEmpty());
}

TEST(Verdicts, SettlingOutlastsALongBackoffAndAHoldOfAnyLength) {
  for (const auto& [key, value] : {std::pair{"callers.backoff", "2h"},
                                   {"faults.pause.max", "forever"},
                                   {"faults.stall.max", "30d"}}) {
    EXPECT_EQ(
        check_runs(scenario("payment").set(key, value), strategy("dedupe-replay"), 500).verdict,
        Verdict::kHeld)
        << key;
  }
}

TEST(Verdicts, ABackgroundTaskWithAMistakeInItsSqlIsAFinding) {
  Strategy purging = strategy("dedupe-replay");
  purging.background.push_back({"purge", [](Context& ctx) -> Task<> {
                                  co_await ctx.sql.exec("DELETE FROM dedupe WHERE typo = 1");
                                }});
  const CheckResult result = check_runs(scenario("payment"), purging, 50);
  ASSERT_THAT(violated(result), ElementsAre("exception"));
  EXPECT_THAT(result.violations[0].episode.explanation, HasSubstr("typo"));
}

TEST(Verdicts, AStrategyThatNeverAnswersDoesNotHold) {
  const Strategy silent = strategy_of([](Context&, const Request&) -> Task<Response> {
    Signal never;
    co_await Context::wait(never);
    co_return Response::done("");
  });
  EXPECT_THAT(violated(check_runs(scenario("payment"), silent, 50)), ElementsAre("stuck"));
  EXPECT_EQ(check_runs(scenario("payment").set("settle", "0s"), silent, 50).verdict,
            Verdict::kInconclusive);
}

}  // namespace idemsim
