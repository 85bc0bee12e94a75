// Results for a terminal or a test's log.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "idemsim/reports/results.hpp"

namespace idemsim {

// The line to paste, for a violation that has a file.
using ReplayCommand = std::function<std::string(const Violation&)>;

std::string to_text(const CheckResult& result, const ReplayCommand& replay_command);
std::string to_text(const Violation& violation, const CheckResult& result,
                    const ReplayCommand& replay_command);
// "10,000 runs from seed 1"
std::string searched_in_brief(const CheckResult& result);
// Of a search that was thinned.
std::string why_unproved(const CheckResult& result);

// One word of a shell command.
std::string shell_word(std::string_view text);

}  // namespace idemsim
