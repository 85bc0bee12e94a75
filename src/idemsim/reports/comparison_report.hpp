// A comparison for people and for programs. Its cases must have been numbered and given files.
#pragma once

#include <string>

#include "idemsim/reports/comparison.hpp"
#include "idemsim/reports/text.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

// The first matrix and every answer, for a terminal.
std::string to_text(const Comparison& comparison);
std::string to_page(const Comparison& comparison, const ReplayCommand& replay_command);
std::string to_markdown(const Comparison& comparison);
// The first matrix.
std::string to_svg(const Comparison& comparison);
Json to_json(const Comparison& comparison);

}  // namespace idemsim
