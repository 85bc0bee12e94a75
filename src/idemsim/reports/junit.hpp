#pragma once

#include <string>

#include "idemsim/reports/text.hpp"

namespace idemsim {

// One test case for each property. An inconclusive search makes errors, so that CI does not pass.
std::string to_junit(const CheckResult& result, const ReplayCommand& replay_command);

}  // namespace idemsim
