#include "idemsim/scenarios/world.hpp"

#include <fmt/core.h>

#include "idemsim/models/redis_node.hpp"
#include "idemsim/models/server.hpp"
#include "idemsim/models/sql_node.hpp"
#include "idemsim/sim/crash_note.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

EngineOptions engine_options(const Experiment& experiment) {
  const ClusterOptions& cluster = experiment.scenario.cluster;
  // Without settling, a run still has to end though a poller never does.
  const Duration settle =
      experiment.settle > Duration(0) ? experiment.settle : std::chrono::hours(6);
  return {cluster.latency_min, cluster.latency_max, cluster.restart, settle,
          10'000'000 + std::uint64_t{200} * experiment.scenario.workload.operations};
}

void set_up(sql::Database& database, const Operations& operations, const std::string& schema,
            const std::string& row_per_order) {
  if (!schema.empty()) database.set_up(schema, {});
  if (row_per_order.empty()) return;
  for (const Operation& operation : operations.all()) {
    const sql::Value order = sql::Value::of_text(operation.request.order);
    if (!operation.undoes_previous) database.set_up(row_per_order, {&order, 1});
  }
}

std::string rows_in_words(const sql::Result& result) {
  std::string text;
  for (std::size_t cell = 0; cell < result.count() * result.columns.size(); ++cell) {
    text += (cell == 0                           ? ""
             : cell % result.columns.size() == 0 ? "; "
                                                 : ", ") +
            sql::to_literal(result.cells[cell]);
  }
  return text.empty() ? "no rows" : text;
}

// Nothing if the query's result makes the property true, and otherwise what was found in its place.
std::optional<std::string> shortfall(const Property& property, const sql::Result& result,
                                     const Outcome& outcome) {
  if (!property.equals.empty()) {
    const std::string found = rows_in_words(result);
    const std::string wanted = rows_in_words(outcome.sql(property.equals));
    return found == wanted ? std::nullopt
                           : std::optional(fmt::format(" ({}, not {})", printable(found, 60),
                                                       printable(wanted, 60)));
  }
  for (std::size_t cell = 0; cell < result.count() * result.columns.size(); ++cell) {
    const sql::Value& value = result.cells[cell];
    if (value.null()) return " (NULL)";
    if (value.type() != sql::Value::Type::kBoolean) {
      throw InputError(fmt::format("the query of {} must give true or false, or else have 'equals'",
                                   quoted_text(property.name)));
    }
    if (!value.boolean()) return "";
  }
  return std::nullopt;
}

}  // namespace

World::World(const Experiment& experiment)
    : experiment_(experiment),
      engine_(engine_options(experiment), experiment.scenario.faults),
      operations_(experiment.scenario.workload, experiment.scenario.callers),
      cluster_{engine_,
               experiment.scenario.cluster,
               experiment.strategy,
               experiment.effect,
               operations_,
               &callers_},
      callers_(cluster_, experiment.scenario.callers, experiment.scenario.workload,
               experiment.effect.external ? experiment.scenario.gateway.declines : Ratio(),
               experiment.settle > Duration(0)) {
  const Scenario& scenario = experiment.scenario;
  History& history = engine_.history;
  history.effect_kinds = experiment.effect.kinds;
  history.operations.resize(scenario.workload.operations);
  history.detailed = std::ranges::any_of(
      scenario.properties, [](const Property& own) { return static_cast<bool>(own.test); });
  for (const BuiltinProperty& property : kBuiltinProperties) {
    if (experiment.checks(property.name)) properties_.push_back(&property);
  }
  add_stores();
  for (std::uint32_t index = 0; index < scenario.cluster.servers; ++index) {
    const auto& make_server = experiment.backends.server;
    cluster_.servers.push_back(own<Endpoint>(
        make_server ? make_server(cluster_, index) : std::make_unique<Server>(cluster_, index)));
  }
  if (experiment.uses_broker())
    cluster_.broker = own(std::make_unique<Broker>(cluster_, scenario.broker));
}

World::~World() {
  engine_.end_run();
  // Servers go before the stores that they use.
  while (!nodes_.empty()) nodes_.pop_back();
  BlockPool::trim();
}

template <class Node>
Node* World::own(std::unique_ptr<Node> node) {
  Node* owned = node.get();
  nodes_.push_back(std::move(node));
  return owned;
}

void World::add_stores() {
  const Backends& backends = experiment_.backends;
  const Strategy& strategy = experiment_.strategy;
  for (std::uint32_t index = 0; index < strategy.redis_nodes; ++index) {
    cluster_.redis.push_back(own(std::make_unique<RedisNode>(
        engine_, strategy.redis_nodes == 1 ? "redis" : fmt::format("redis-{}", index + 1),
        cluster_.options.redis_replicas,
        backends.redis ? backends.redis(engine_.arena, index) : redis::make_model(engine_.arena))));
  }
  cluster_.database =
      own(std::make_unique<SqlNode>(engine_, backends.database ? backends.database(engine_.arena)
                                                               : sql::make_model(engine_.arena)));
  set_up(cluster_.database->database(), operations_, experiment_.effect.schema,
         experiment_.effect.row_per_order);
  set_up(cluster_.database->database(), operations_, strategy.schema, strategy.row_per_order);
  cluster_.gateway = own(std::make_unique<Gateway>(engine_, experiment_.scenario.gateway));
}

const RunResult& World::run(const RunSpec& spec) {
  const CrashNote::Run running(spec.seed);
  engine_.begin_run(spec);
  operations_.begin_run();
  callers_.start(spec.operations);
  engine_.run();
  RunResult& result = engine_.result;
  for (const Strike* strike : engine_.faults.strikes())
    ++result.exercised.faults[raw(strike->offer.kind)];
  result.exercised.kinds_with_sites = engine_.faults.offered();
  for (const OperationEntry& operation : engine_.history.operations) {
    if (operation.last_effect != kNoEntry && operation.last_response != kNoEntry)
      ++result.exercised.completed_operations;
  }
  if (!result.defect) judge();
  return result;
}

void World::judge() {
  const bool cut_short = engine_.result.cut_short;
  for (const BuiltinProperty* property : properties_) {
    if (cut_short && property->needs_whole_run) continue;
    property->find(engine_.history, breaches_);
    note_finding(property->name);
  }
  if (!cut_short && !experiment_.scenario.properties.empty()) judge_own_properties();
}

void World::judge_own_properties() {
  const Outcome outcome(cluster_);
  for (const Property& property : experiment_.scenario.properties) {
    if (property.kind == Property::Kind::kAlways && !experiment_.checks(property.name)) continue;
    std::optional<std::string> found;
    // Every one of no rows is true, which shows nothing.
    bool vacuous = false;
    if (!property.test) {
      const sql::Result result = outcome.sql(property.query);
      found = shortfall(property, result, outcome);
      vacuous = result.count() == 0;
    } else if (!property.test(outcome)) {
      found = "";
    }
    if (!found) {
      if (!vacuous) engine_.result.reached.push_back(property.name);
    } else if (property.kind == Property::Kind::kAlways) {
      breaches_.push_back({.headline = fmt::format("{} was false when the run ended{}",
                                                   quoted_text(property.name), *found)});
      note_finding(property.name);
    }
  }
}

void World::note_finding(std::string_view property) {
  if (breaches_.empty()) return;
  engine_.result.findings.push_back(
      {property, std::move(breaches_.front()), static_cast<std::uint32_t>(breaches_.size())});
  breaches_.clear();
}

std::size_t World::stored_bytes() const {
  std::size_t bytes = cluster_.database->database().stored_bytes();
  for (RedisNode* node : cluster_.redis) bytes += node->stored_bytes();
  return bytes;
}

}  // namespace idemsim
