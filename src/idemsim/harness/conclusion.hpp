// The steps from runs to a verdict that check, replay and merge share.
#pragma once

#include <string_view>

#include "idemsim/reports/results.hpp"
#include "idemsim/scenarios/experiment.hpp"
#include "idemsim/sim/determinism.hpp"

namespace idemsim {

CheckResult empty_result(const Experiment& experiment);

// Runs the plan with tracing on. The breach is empty unless the run violates `property`.
Episode trace_episode(Simulator& simulator, const Plan& plan, std::string_view property,
                      const Experiment& experiment);
// An empty trace, which will record the stores' contents unless the run is too large for that.
Trace trace_for(const Plan& plan, const Experiment& experiment);
Episode tell(Plan plan, Trace trace, Breach breach);
Episode tell_divergence(Divergence divergence);

Violation make_violation(const Experiment& experiment, std::string_view property, Episode episode,
                         Rank rank);

// Chooses the violations from the candidates, and sets the doubts and the verdict.
void conclude(CheckResult& result);

}  // namespace idemsim
