#include "idemsim/sim/simulator.hpp"

#include <algorithm>

namespace idemsim {

Exercised& Exercised::operator+=(const Exercised& other) {
  for (std::size_t kind = 0; kind < kFaultKindCount; ++kind) faults[kind] += other.faults[kind];
  kinds_with_sites = kinds_with_sites | other.kinds_with_sites;
  completed_operations += other.completed_operations;
  repeated_requests += other.repeated_requests;
  overlapping_requests += other.overlapping_requests;
  leases_expired_under_holder += other.leases_expired_under_holder;
  return *this;
}

const Finding* RunResult::find(std::string_view property) const {
  const auto found = std::ranges::find(findings, property, &Finding::property);
  return found == findings.end() ? nullptr : &*found;
}

void RunResult::clear() {
  findings.clear();
  reached.clear();
  messages = round_trips = digest = 0;
  exercised = {};
  defect = cut_short = false;
}

const RunResult& Simulator::replay(const Plan& plan, Trace* trace) {
  PlannedFaults faults(plan.faults);
  return run({.seed = plan.seed, .faults = &faults, .operations = plan.operations, .trace = trace});
}

}  // namespace idemsim
