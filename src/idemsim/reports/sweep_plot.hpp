#pragma once

#include <string>

#include "idemsim/reports/measurement.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

// The property's rate along the first axis, on a logarithmic scale, with a line for each
// combination of the other axes. A list, since a plot holds only a few lines.
Json plots_of(const Sweep& sweep, const std::string& property);

}  // namespace idemsim
