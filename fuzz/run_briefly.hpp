#pragma once

#include "idemsim/idemsim.hpp"

// Whether a run of it is short enough for a fuzzer, which looks for faults and not for large
// inputs.
inline bool runs_briefly(const idemsim::Scenario& scenario) {
  const idemsim::CallerOptions& callers = scenario.callers;
  return scenario.workload.operations <= 16 && scenario.cluster.servers <= 8 &&
         callers.clicks <= 4 && callers.attempts_or_default() <= 8 &&
         scenario.broker.redeliveries <= 16;
}
