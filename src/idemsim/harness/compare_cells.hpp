// The searches and measurements behind one strategy's part of a comparison. Each scenario has
// already been pointed at the strategy.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "idemsim/harness/compare.hpp"

namespace idemsim {

inline constexpr std::uint32_t kLoadCallers = 16;

// kDrop, which stands for repeated requests alone, and then the scenario's other faults.
std::vector<FaultKind> fault_columns(const Scenario& scenario);

// A cell for each of fault_columns(), and then one for the scenario as it is.
std::vector<Cell> search_by_fault(const Scenario& scenario, const Strategy& strategy,
                                  const CompareOptions& options);
Cell search_scenario(const Scenario& scenario, const Strategy& strategy,
                     const CompareOptions& options);

// Nothing if the workload cannot be made that large.
std::optional<Cost> measure_cost(const Scenario& scenario, const Strategy& strategy,
                                 const CompareOptions& options);
// How many runs a cell or a sweep's point is given.
std::uint64_t runs_for(const Scenario& scenario, const CompareOptions& options);

}  // namespace idemsim
