#include "idemsim/harness/measure.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/harness/measure_latencies.hpp"
#include "idemsim/scenarios/world.hpp"
#include "idemsim/sim/parallel.hpp"
#include "idemsim/sim/search.hpp"

namespace idemsim {
namespace {

// Sums of whole numbers, so that any split of the runs gives the same total.
struct RunTotals {
  explicit RunTotals(const std::vector<std::string>& checked)
      : properties(checked), violations(checked.size()) {}

  void add(const RunResult& result, const World& world) {
    ++runs;
    messages += result.messages;
    round_trips += result.round_trips;
    stored_bytes += world.stored_bytes();
    for (const Finding& finding : result.findings) {
      const auto index = std::ranges::find(properties, finding.property) - properties.begin();
      violations.at(static_cast<std::size_t>(index)).add_run(finding.operations);
    }
    std::uint64_t exhausted = 0;
    std::uint64_t unanswered = 0;
    Time last_answer{};
    for (const OperationEntry& operation : world.history().operations) {
      exhausted += operation.ran_out_of_retries ? 1 : 0;
      if (operation.answered_at == kNever) {
        ++unanswered;
        continue;
      }
      latencies.add(operation.answered_at - operation.started_at);
      last_answer = std::max(last_answer, operation.answered_at);
    }
    out_of_retries.add_run(exhausted);
    answered += world.history().operations.size() - unanswered;
    milliseconds += static_cast<double>(last_answer.time_since_epoch().count());
  }

  RunTotals& operator+=(const RunTotals& other) {
    runs += other.runs;
    messages += other.messages;
    round_trips += other.round_trips;
    stored_bytes += other.stored_bytes;
    answered += other.answered;
    milliseconds += other.milliseconds;
    for (std::size_t i = 0; i < violations.size(); ++i) violations[i] += other.violations[i];
    out_of_retries += other.out_of_retries;
    latencies += other.latencies;
    doubt = other.doubt;
    return *this;
  }

  const std::vector<std::string>& properties;
  std::uint64_t runs = 0;
  std::uint64_t messages = 0;
  std::uint64_t round_trips = 0;
  std::uint64_t stored_bytes = 0;
  std::uint64_t answered = 0;
  double milliseconds = 0;  // Exact for 285,000 years, and it cannot overflow.
  std::vector<Incidence> violations;
  Incidence out_of_retries;
  LatencyHistogram latencies;
  std::string doubt;
};

std::string why_uncountable(const RunResult& result, Seed seed) {
  const auto defect = std::ranges::find_if(
      result.findings, [](const Finding& finding) { return is_defect(finding.property); });
  const std::string what = defect != result.findings.end()
                               ? fmt::format("met a defect of the strategy's code ({}: {})",
                                             defect->property, defect->first.headline)
                               : "reached the limit on events before it settled";
  return fmt::format("The run of seed {} {}. The figures are of the runs before it.", raw(seed),
                     what);
}

Measurement summarise(const RunTotals& totals, const Experiment& experiment, Seed seed) {
  const std::uint64_t operations = totals.runs * experiment.scenario.workload.operations;
  const auto each = [&](std::uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(std::max<std::uint64_t>(operations, 1));
  };
  // Operations that were never answered are the slowest of all.
  const auto slowest_but_one_in = [&](std::uint64_t share) {
    return totals.latencies.at_rank(operations - operations / share);
  };
  Measurement measurement{
      .scenario = experiment.scenario.name,
      .strategy = experiment.strategy.name,
      .effect = experiment.effect.name,
      .seed = seed,
      .runs = totals.runs,
      .operations = operations,
      .messages = totals.messages,
      .out_of_retries = totals.out_of_retries,
      .latency = {slowest_but_one_in(2), slowest_but_one_in(100), slowest_but_one_in(1000)},
      .throughput =
          1000 * static_cast<double>(totals.answered) / std::max(totals.milliseconds, 1.0),
      .round_trips = each(totals.round_trips),
      .stored_bytes = each(totals.stored_bytes)};
  for (std::size_t i = 0; i < totals.properties.size(); ++i)
    measurement.violations.push_back({totals.properties[i], totals.violations[i]});
  if (!totals.doubt.empty()) measurement.doubts.push_back(totals.doubt);
  return measurement;
}

void run_at_rates(World& world, RatedFaults& faults, Seed seed, RunTotals& totals) {
  faults.reseed(seed);
  const RunResult& result = world.run({.seed = seed, .faults = &faults, .aimed = false});
  if (result.defect || result.cut_short) [[unlikely]] {
    totals.doubt = why_uncountable(result, seed);
  } else {
    totals.add(result, world);
  }
}

}  // namespace

Measurement measure(const Experiment& experiment, const MeasureOptions& options) {
  const std::uint64_t size =
      runs_per_unit(options.runs, experiment.scenario.workload.operations, options.jobs);
  const std::vector<std::string> properties = experiment.checked_properties();
  RunTotals total(properties);
  run_in_order((options.runs + size - 1) / size, options.jobs, [&]() -> Worker {
    return [&, world = std::make_shared<World>(experiment)](
               std::uint64_t unit, const std::atomic<bool>& abandoned) -> Commit {
      auto part = std::make_shared<RunTotals>(properties);
      RatedFaults faults(experiment.scenario.faults);
      const std::uint64_t end = std::min(options.runs, (unit + 1) * size);
      for (std::uint64_t run = unit * size; run < end && part->doubt.empty(); ++run) {
        if (abandoned || is_set(options.interrupt)) {
          part->doubt = "It was stopped before its last run.";
        } else {
          run_at_rates(*world, faults, Seed{raw(options.seed) + run}, *part);
        }
      }
      return [&, part = std::move(part)] {
        total += *part;
        if (options.on_progress) options.on_progress(total.runs);
        return total.doubt.empty();
      };
    };
  });
  return summarise(total, experiment, options.seed);
}

}  // namespace idemsim
