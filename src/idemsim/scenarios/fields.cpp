#include "idemsim/scenarios/fields.hpp"

#include <fmt/core.h>

namespace idemsim {
namespace {

constexpr std::int64_t kHour = 3'600'000;

template <class Enum>
Choice choice(Enum& value, std::vector<std::string_view> names) {
  static_assert(std::is_same_v<std::underlying_type_t<Enum>, std::uint8_t>);
  return {reinterpret_cast<std::uint8_t*>(&value), std::move(names)};
}

void add_fault_fields(std::vector<Field>& fields, FaultKind kind, FaultSpec& spec) {
  using enum FaultKind;
  const auto path = [kind](std::string_view key) {
    return fmt::format("faults.{}.{}", name_of(kind), key);
  };
  fields.push_back({path("rate"), &spec.rate});
  if (!FaultKinds{kDrop, kCrash, kCancel, kError, kEvict}.has(kind)) {
    fields.push_back({path("max"), &spec.max});
    fields.push_back({path("duration"), &spec.duration});
  }
  if (kHandlerFaults.has(kind)) fields.push_back({path("at"), FaultPlace{&spec.business_only}});
}

}  // namespace

std::vector<Field> fields_of(Scenario& scenario) {
  WorkloadOptions& workload = scenario.workload;
  CallerOptions& callers = scenario.callers;
  ClusterOptions& cluster = scenario.cluster;
  ServiceOptions& service = scenario.service;
  std::vector<Field> fields{
      {"name", &scenario.name},
      {"summary", &scenario.summary},
      {"settle", &scenario.settle},
      {"check", &scenario.check},
      {"strategy.name", &scenario.strategy},
      {"workload.effect", &workload.effect},
      {"workload.operations", &workload.operations, 1, 200'000},
      {"workload.users", &workload.users, 1, 200'000},
      {"workload.undo", &workload.undo},
      {"workload.think", &workload.think, 0, 24 * kHour},
      {"workload.key_prefix", &workload.key_prefix},
      {"workload.payload", &workload.payload},
      {"callers.kind", choice(callers.kind, {"http", "dubbo", "rocketmq", "double-click"})},
      {"callers.count", &callers.count, 1, 10'000},
      {"callers.keys",
       choice(callers.keys, {"keep", "regenerate", "message-id", "share", "reuse", "mixed"})},
      {"callers.timeout", &callers.timeout, 1, 24 * kHour},
      {"callers.attempts", &callers.attempts, 1, 1000},
      {"callers.backoff", &callers.backoff, 0, 24 * kHour},
      {"callers.backoff_max", &callers.backoff_max, 0, 24 * kHour},
      {"callers.jitter", &callers.jitter},
      {"callers.backoff_after_timeout", &callers.backoff_after_timeout},
      {"callers.balancer", choice(callers.balancer, {"random", "round-robin", "sticky"})},
      {"callers.clicks", &callers.clicks, 1, 100},
      {"callers.click_gap", &callers.click_gap, 0, kHour},
      {"cluster.servers", &cluster.servers, 1, 1000},
      {"cluster.latency.min", &cluster.latency_min, 1, kHour},
      {"cluster.latency.max", &cluster.latency_max, 1, kHour},
      {"cluster.restart", &cluster.restart, 1, 24 * kHour},
      {"cluster.database", &cluster.database},
      {"cluster.pool", &cluster.pool, 1, 10'000},
      {"cluster.pool_timeout", &cluster.pool_timeout, 1},
      {"cluster.redis_replicas", &cluster.redis_replicas, 0, 16},
      {"cluster.shared_worker_id", &cluster.shared_worker_id},
      {"gateway.retention", &scenario.gateway.retention, 1},
      {"gateway.declines", &scenario.gateway.declines},
      {"gateway.replay_errors", &scenario.gateway.replay_errors},
      {"gateway.timeout", &scenario.gateway.timeout},
      {"broker.queues", &scenario.broker.queues, 1, 1024},
      {"broker.redeliveries", &scenario.broker.redeliveries, 0, 1000},
      {"broker.consume_timeout", &scenario.broker.consume_timeout, 1, 24 * kHour},
      {"broker.offset_interval", &scenario.broker.offset_interval, 1, kHour},
      {"broker.silence_max", &scenario.broker.silence_max, 1, 24 * kHour},
      {"service.method", &service.method},
      {"service.path", &service.path},
      {"service.headers", &service.headers},
      {"service.body", &service.body},
      {"service.done", &service.done},
      {"service.duplicate", &service.duplicate},
      {"service.retryable", &service.retryable},
      {"service.ignore", &service.ignore},
      {"effect.schema", &scenario.effect_definition.schema},
      {"effect.row_per_order", &scenario.effect_definition.row_per_order},
  };
  for (const FaultInfo& fault : fault_catalogue())
    add_fault_fields(fields, fault.kind, scenario.faults[fault.kind]);
  return fields;
}

std::vector<Field> fields_of(EffectStep& step) {
  return {{"name", &step.name},
          {"sql", &step.sql},
          {"with", &step.with},
          {"gateway", &step.gateway},
          {"id_prefix", &step.id_prefix}};
}

}  // namespace idemsim
