#include "idemsim/live/service/service_check.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <sys/resource.h>

#include "idemsim/harness/conclusion.hpp"
#include "idemsim/live/service/request_template.hpp"
#include "idemsim/live/service/response_reader.hpp"
#include "idemsim/live/service/service_node.hpp"
#include "idemsim/scenarios/world.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"
#include "idemsim/sim/parallel.hpp"

namespace idemsim::live {
namespace {

constexpr FaultKinds kInsideTheProcess{FaultKind::kCancel, FaultKind::kError};
constexpr Duration kDefaultBudget = std::chrono::seconds{20};
constexpr std::uint32_t kServiceServersMax = 32;
// Each job keeps a process for each server, and each must be started and warmed up.
constexpr std::uint32_t kDefaultJobsMax = 4;

void refuse_what_cannot_be_staged(const Scenario& scenario) {
  if (scenario.callers.kind == CallerKind::kRocketMq) {
    throw Unsupported("callers.kind: a service is called over HTTP, and not through rocketmq");
  }
  if (scenario.cluster.servers > kServiceServersMax) {
    throw InputError(
        fmt::format("cluster.servers: a service runs on at most {}", kServiceServersMax));
  }
  for (const Property& property : scenario.properties) {
    if (property.test) continue;
    throw Unsupported(fmt::format("the property {} is an SQL query, and a service gets no database",
                                  quoted_text(property.name)));
  }
  // These throw for a mistake in [service], before any process has been started.
  to_http({.key = "key",
           .user = "user",
           .payload = "payload",
           .order = "order",
           .operation_name = "operation"},
          scenario.service, {});
  classify(200, scenario.service);
}

// The pool must outlive it.
Experiment experiment_on(ProcessPool& pool, Scenario scenario) {
  refuse_what_cannot_be_staged(scenario);
  scenario.workload.effect = "gateway";
  scenario.effect_definition = {};
  scenario.effect_code.reset();
  std::erase_if(scenario.strategy_settings, [](const auto& setting) { return setting.from_file; });
  scenario.faults.enable_only(scenario.faults.enabled() - kInsideTheProcess);
  const auto make_server = [&pool, options = scenario.service](Cluster& cluster,
                                                               std::uint32_t index) {
    return std::make_unique<ServiceNode>(cluster, index, pool, options);
  };
  return {std::move(scenario), {.name = std::string(kServiceStrategy)}, {.server = make_server}};
}

// One descriptor is kept open for each thread of each process.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65'536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

// One request with no fault.
Trace pay_once(ProcessPool& pool, Scenario scenario) {
  scenario.gateway.declines = {};
  scenario.cluster.servers = 1;
  const Experiment simple = experiment_on(pool, std::move(scenario));
  Trace trace{.with_state = false};
  World(simple).replay({.operations = {OperationId{0}}}, &trace);
  return trace;
}

bool charged(const Trace& trace) {
  return std::ranges::count(trace.records, Record::Kind::kEffect, &Record::kind) > 0;
}

// Plain names make the clearest story, but a store of the service's own would know them already.
Naming naming_for_new_processes(const ServiceCommand& command, const Scenario& scenario) {
  ProcessPool pool(command, Reuse::kNever, Naming::kNewOnce);
  const bool first = charged(pay_once(pool, scenario));
  return first && !charged(pay_once(pool, scenario)) ? Naming::kNewEachRun : Naming::kPlain;
}

// If a request charges nobody, every search would hold for the wrong reason.
void try_out(ProcessPool& pool, const Experiment& experiment) {
  const Trace trace = pay_once(pool, experiment.scenario);
  if (charged(trace)) return;
  const auto answer = std::ranges::find_if(trace.records, [&](const Record& record) {
    return record.reply && trace.lane(record.peer).role == Role::kCaller;
  });
  pool.fail(fmt::format("never charged the gateway at GATEWAY_URL. To {} {} it {}",
                        experiment.scenario.service.method, experiment.scenario.service.path,
                        answer == trace.records.end()
                            ? "gave no answer"
                            : "answered " + printable(answer->text, 200)));
}

// Leaves each property the one smallest candidate that repeats on new processes, told from there.
void confirm(const ServiceCommand& command, const Scenario& scenario, std::uint32_t jobs,
             CheckResult& result) {
  // A reused process may differ from run to run, which is no finding about the service.
  result.tally.violated.erase(std::string(kNondeterminism));
  result.tally.defect = false;
  std::vector<Violation> candidates = std::exchange(result.candidates, {});
  std::ranges::sort(candidates, {}, [](const Violation& each) {
    return std::pair(each.episode.plan.faults.size(), each.rank);
  });

  ProcessPool pool(
      command, Reuse::kNever,
      candidates.empty() ? Naming::kPlain : naming_for_new_processes(command, scenario));
  const Experiment experiment = experiment_on(pool, scenario);
  const auto confirm_property = [&](std::uint64_t index, const std::atomic<bool>&) -> Commit {
    const std::string& property =
        std::next(result.tally.violated.begin(), static_cast<long>(index))->first;
    for (const Violation& candidate : candidates) {
      if (candidate.property != property) continue;
      World world(experiment);
      Episode episode = trace_episode(world, candidate.episode.plan, property, experiment);
      if (episode.breach.headline.empty()) continue;
      return [&, found = make_violation(experiment, property, std::move(episode), candidate.rank)] {
        result.candidates.push_back(found);
        return true;
      };
    }
    return [] { return true; };
  };
  run_in_order(result.tally.violated.size(), jobs, [&] { return confirm_property; });
  conclude(result);
}

CheckResult search_service(const ServiceCommand& command, const Scenario& scenario,
                           CheckOptions options) {
  ProcessPool pool(command, Reuse::kAcrossRuns, Naming::kNewEachRun);
  const Experiment experiment = experiment_on(pool, scenario);
  try_out(pool, experiment);
  if (options.jobs == allowed_cores()) pool.pin_jobs();
  if (!options.runs && !options.exhaustive && !options.budget) options.budget = kDefaultBudget;
  options.time_off_budget = [&, before = pool.time_starting()] {
    return (pool.time_starting() - before) / options.jobs;
  };
  options.check_determinism = false;
  options.candidates = 2;
  options.shrinking.runs = 64;
  return check(experiment, options);
}

}  // namespace

CheckResult check_service(const ServiceCommand& command, const Scenario& scenario,
                          CheckOptions options) {
  raise_descriptor_limit();
  if (options.jobs == 0) options.jobs = std::min(jobs_or_all_cores(0), kDefaultJobsMax);
  CheckResult result = search_service(command, scenario, options);
  result.bounds.fingerprint = mix(result.bounds.fingerprint, hash_text(command.text));
  confirm(command, scenario, options.jobs, result);
  if (!result.violations.empty()) {
    result.notes.emplace_back("Each story above repeated on newly started processes.");
  }
  if (const FaultKinds skipped = scenario.faults.enabled() & kInsideTheProcess; !skipped.empty()) {
    result.notes.push_back(fmt::format(
        "Not searched: {}, which cannot be staged from outside a process.", to_text(skipped)));
  }
  return result;
}

CheckResult replay_service(const ServiceCommand& command, const Counterexample& saved) {
  raise_descriptor_limit();
  const auto replay_with = [&](Naming naming) {
    ProcessPool pool(command, Reuse::kNever, naming);
    return replay(experiment_on(pool, saved.scenario), saved);
  };
  CheckResult result = replay_with(Naming::kPlain);
  if (result.find(saved.property) != nullptr) return result;
  const Naming naming = naming_for_new_processes(command, saved.scenario);
  return naming == Naming::kPlain ? result : replay_with(naming);
}

}  // namespace idemsim::live
