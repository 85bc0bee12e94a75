// Callers, the broker, the gateway, replicas and pools, each in a run that is worked out by hand.
#include <set>

#include "support.hpp"

namespace idemsim {
namespace {

Task<Response> always_busy(Context& /*ctx*/, const Request& /*request*/) {
  co_return Response::busy();
}

Task<Response> slow_business(Context& ctx, const Request& /*request*/) {
  co_await Context::sleep(10s);
  co_return co_await ctx.business();
}

Scenario unsettled(std::string_view kind) {
  return steady_world().set("callers.kind", kind).set("settle", "0s");
}

}  // namespace

TEST(HttpCallers, BackOffAndGiveUp) {
  const PlannedRun run(unsettled("http"), strategy_of(always_busy));
  EXPECT_THAT(run.times_of("request order-1"), ElementsAre(0ms, 102ms, 304ms, 706ms, 1508ms));
  EXPECT_TRUE(run.history()[OperationId{0}].ran_out_of_retries);
}

TEST(DubboCallers, TryThreeProvidersWithNoBackoffAndAllThreeRun) {
  const PlannedRun run(unsettled("dubbo"), strategy_of(slow_business));
  EXPECT_THAT(run.times_of("request order-1"), ElementsAre(0s, 1s, 2s));
  std::set<NodeId> providers;
  for (const Record& record : run.trace.records) {
    if (record.text == "request order-1") providers.insert(record.peer);
  }
  EXPECT_EQ(providers.size(), 3U);
  EXPECT_EQ(run.history().effects.size(), 3U);
}

TEST(DubboCallers, DoNotRetryAnException) {
  EXPECT_EQ(
      PlannedRun(unsettled("dubbo"), strategy_of(always_busy)).times_of("request order-1").size(),
      1U);
}

TEST(DoubleClicks, CarryOneTokenOrOneEach) {
  EXPECT_THAT(PlannedRun(unsettled("double-click"), strategy("token-delete-first")).violated,
              ElementsAre("response-mismatch"));
  const PlannedRun fresh(unsettled("double-click").set("callers.keys", "regenerate"),
                         strategy("token-delete-first"));
  EXPECT_EQ(fresh.history().effects.size(), 3U);
}

TEST(RocketMq, RedeliversSixteenTimesByItsLevels) {
  const std::vector<Duration> times =
      PlannedRun(unsettled("rocketmq"), strategy_of(always_busy)).times_of("deliver order-1");
  ASSERT_EQ(times.size(), 17U);
  EXPECT_EQ(times[1] - times[0], 10'002ms);
  EXPECT_EQ(times[2] - times[1], 30'002ms);
  EXPECT_EQ(times[16] - times[0], 17'140s + 16 * 2ms);
}

TEST(RocketMq, ACrashRedeliversFinishedMessagesFromTheCommittedOffset) {
  Scenario world = unsettled("rocketmq")
                       .set("workload.operations", "2")
                       .set("callers.count", "1")
                       .set("broker.queues", "1");
  const Fault crash = fault_at(FaultKind::kCrash, 1, Point::kBefore, std::nullopt,
                               "order-2/attempt-1/message-1/delivery-1/copy-1");
  EXPECT_THAT(PlannedRun(world.set("workload.think", "1s"), strategy("none"), {crash}).violated,
              ElementsAre("duplicate-effect"));
  EXPECT_THAT(PlannedRun(world.set("workload.think", "6s"), strategy("none"), {crash}).violated,
              IsEmpty());
}

TEST(RocketMq, AnApplicationsResendHasANewMessageId) {
  const Fault lost_ack =
      fault_at(FaultKind::kDrop, 0, Point::kReply, std::nullopt, "order-1/attempt-1");
  const Fault resent = fault_at(FaultKind::kDuplicate, 0, Point::kRequest, 1s, "order-1/attempt-1");
  Scenario by_id = unsettled("rocketmq").set("callers.keys", "message-id");
  EXPECT_THAT(PlannedRun(by_id, strategy("dedupe-table"), {lost_ack}).violated,
              ElementsAre("duplicate-effect"));
  EXPECT_THAT(PlannedRun(by_id, strategy("dedupe-table"), {resent}).violated, IsEmpty());
  EXPECT_THAT(PlannedRun(unsettled("rocketmq"), strategy("dedupe-table"), {lost_ack}).violated,
              IsEmpty());
}

TEST(RocketMq, ASilentConsumerLosesItsQueueAndAnOverdueMessageIsHandedBack) {
  const std::string handler = "order-1/attempt-1/message-1/delivery-1/copy-1";
  Scenario world =
      unsettled("rocketmq").set("faults.pause.max", "1h").set("faults.stall.max", "1h");
  const auto deliveries = [&](FaultKind kind, Duration length) {
    return PlannedRun(world, strategy("none"), {fault_at(kind, 1, Point::kBefore, length, handler)})
        .times_of("deliver order-1");
  };
  EXPECT_THAT(deliveries(FaultKind::kPause, 119s), ElementsAre(1ms));
  EXPECT_THAT(deliveries(FaultKind::kPause, 130s), ElementsAre(1ms, 120'002ms));
  EXPECT_THAT(deliveries(FaultKind::kStall, 14min), ElementsAre(1ms));
  EXPECT_THAT(deliveries(FaultKind::kStall, 40min), ElementsAre(1ms, 30min + 10s));
}

TEST(Gateway, AStatusQueryMissesAChargeThatIsStillOnItsWay) {
  const Strategy asking = strategy_of([](Context& ctx, const Request& request) -> Task<Response> {
    Response known = co_await ctx.gateway.status(request);
    if (known.status == Status::kDone) co_return known;
    co_return co_await ctx.business();
  });
  Scenario world = steady_world().set("workload.effect", "gateway");
  EXPECT_THAT(PlannedRun(world, asking, {fault_at(FaultKind::kReset, 2, Point::kReply)}).violated,
              IsEmpty());
  Fault lands_late = fault_at(FaultKind::kReset, 2, Point::kRequest, 10s);
  lands_late.choice = 1;
  EXPECT_THAT(PlannedRun(world, asking, {lands_late}).violated, ElementsAre("duplicate-effect"));
}

TEST(Replicas, OnlyAWriteThatAllConfirmedSurvivesAFailover) {
  const Strategy waiting = strategy_of([](Context& ctx, const Request&) -> Task<Response> {
    co_await ctx.redis.call("SET", "k", "v");
    const redis::Reply confirmed = co_await ctx.redis.call("WAIT", 2, 1s);
    const redis::Reply value = co_await ctx.redis.call("GET", "k");
    co_await ctx.business();
    co_return Response::done(std::to_string(confirmed.integer()) + (value ? " kept" : " lost"));
  });
  Scenario world = steady_world().set("cluster.redis_replicas", "2").set("callers.timeout", "1h");
  const auto answer = [&](std::vector<Fault> faults) {
    return std::string(
        PlannedRun(world, waiting, std::move(faults)).history().responses.at(0).body);
  };
  EXPECT_EQ(answer({}), "2 kept");
  EXPECT_EQ(answer({fault_at(FaultKind::kFailover, 1, Point::kApplied)}), "0 lost");
  const Fault lagging = fault_at(FaultKind::kDelay, 0, Point::kRequest, 5s,
                                 "order-1/attempt-1/copy-1/wait-2/replica-2");
  const Fault later_failover = fault_at(FaultKind::kFailover, 3, Point::kApplied);
  EXPECT_EQ(answer({lagging, later_failover}), "1 kept");

  const Experiment experiment(world, waiting);
  World confirmed_by_all(experiment);
  confirmed_by_all.replay({Seed{1}, {later_failover}});
  EXPECT_THAT(confirmed_by_all.fired(), IsEmpty());
}

TEST(Snowflake, IdsCollideOnASharedWorkerId) {
  Scenario world = steady_world().set("workload.operations", "8").set("callers.count", "8");
  EXPECT_THAT(PlannedRun(world, strategy("token-delete-first")).violated, IsEmpty());
  EXPECT_THAT(
      PlannedRun(world.set("cluster.shared_worker_id", "true"), strategy("token-delete-first"))
          .violated,
      Contains("lost-effect"));
}

TEST(Pools, RetriesBehindAStalledTransactionStarveAnUnrelatedOperation) {
  Scenario world = steady_world()
                       .set("workload.operations", "2")
                       .set("callers.count", "1")
                       .set("cluster.servers", "1")
                       .set("cluster.pool", "3");
  const auto latency_of_order_2 = [&](const char* name, std::uint32_t business_step) {
    const PlannedRun run(world, strategy(name),
                         {fault_at(FaultKind::kStall, business_step, Point::kBefore, 100s)});
    const OperationEntry& unrelated = run.history()[OperationId{1}];
    return unrelated.answered_at - unrelated.started_at;
  };
  EXPECT_GT(latency_of_order_2("dedupe-replay", 3), 90s);
  EXPECT_LT(latency_of_order_2("idempotency-key", 5), 1s);
}

}  // namespace idemsim
