#include "idemsim/harness/measure.hpp"

#include "idemsim/scenarios/world.hpp"
#include "idemsim/sim/parallel.hpp"
#include "idemsim/sim/search.hpp"

namespace idemsim {

Measurement measure(const Experiment& experiment, const MeasureOptions& options) {
  const std::uint32_t operations = experiment.scenario.workload.operations;
  const std::uint64_t size = runs_per_unit(options.runs, operations, options.jobs);
  Measurement total;
  for (const std::string& property : experiment.checked_properties())
    total.violating_runs[property] = 0;
  run_in_order((options.runs + size - 1) / size, options.jobs, [&]() -> Worker {
    return [&, world = std::make_shared<World>(experiment)](
               std::uint64_t unit, const std::atomic<bool>& /*abandoned*/) -> Commit {
      Measurement part;
      RatedFaults faults(experiment.scenario.faults);
      for (std::uint64_t run = unit * size; run < std::min(options.runs, (unit + 1) * size);
           ++run) {
        const Seed seed{raw(options.seed) + run};
        faults.reseed(seed);
        const RunResult& result = world->run({.seed = seed, .faults = &faults, .aimed = false});
        ++part.runs;
        part.messages += result.messages;
        for (const Finding& finding : result.findings)
          ++part.violating_runs[std::string(finding.property)];
      }
      return [&, part = std::move(part)] {
        total.runs += part.runs;
        total.operations += part.runs * operations;
        total.messages += part.messages;
        for (const auto& [property, count] : part.violating_runs)
          total.violating_runs[property] += count;
        return options.interrupt == nullptr || !*options.interrupt;
      };
    };
  });
  return total;
}

}  // namespace idemsim
