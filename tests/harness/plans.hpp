// Shared by the tests of exhaustive search.
#pragma once

#include <map>
#include <string>

#include "support.hpp"

namespace idemsim {

// For each violated property, the fewest faults that it takes.
inline std::map<std::string, std::size_t> fewest_faults(const Tally& tally) {
  std::map<std::string, std::size_t> fewest;
  for (const auto& [property, found] : tally.violated)
    fewest[property] = found.candidates.front().rank.faults;
  return fewest;
}

inline Search search_of(const Experiment& experiment) {
  return {
      .make_simulator = experiment.simulators(), .faults = experiment.scenario.faults, .jobs = 1};
}

inline Tally every_plan(const Experiment& experiment, std::uint32_t faults, Pruning pruning = {}) {
  Search search = search_of(experiment);
  search.pruning = pruning;
  return search_exhaustively(search, faults);
}

// As `check` searches.
inline Tally thinned_plans(const Experiment& experiment, std::uint32_t faults) {
  Search search = search_of(experiment);
  search.gravest = "duplicate-effect";
  return search_exhaustively(search, faults);
}

// Short faults, and so few retries, keep the unpruned search within reach.
inline Scenario small_world(int attempts) {
  return scenario("payment")
      .set("workload.operations", "1")
      .set("callers.attempts", std::to_string(attempts))
      .set("cluster.servers", "2")
      .set("faults.stall.max", "35s")
      .set("faults.duplicate.max", "3s")
      .set("settle", "70s");
}

}  // namespace idemsim
