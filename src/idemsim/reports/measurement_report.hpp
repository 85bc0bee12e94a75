// Measurements and sweeps as text, JSON and plots.
#pragma once

#include <optional>
#include <string>

#include "idemsim/reports/measurement.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

std::string to_text(const Sweep& sweep);
Json to_json(const Measurement& measurement);
Json to_json(const Sweep& sweep);
// Of a sweep with at least one axis.
std::string to_page(const Sweep& sweep);
// For sweep.html.
Json sweep_view(const Sweep& sweep);

// "600 (310 to 1,100)", or "0 (below 369)".
std::string to_text(const Rate& rate);
std::string latency_text(const std::optional<Duration>& latency);

}  // namespace idemsim
