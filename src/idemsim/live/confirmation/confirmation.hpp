// Runs one plan twice, on the models and on private, real Redis and PostgreSQL servers, and
// compares every message. The strategy, the network, the faults and virtual time are the same in
// both.
#pragma once

#include "idemsim/reports/results.hpp"
#include "idemsim/scenarios/experiment.hpp"

namespace idemsim::live {

// Throws Unsupported for what cannot be staged on the real servers.
LiveOutcome run_on_real_servers(const Experiment& experiment, const Plan& plan);

}  // namespace idemsim::live
