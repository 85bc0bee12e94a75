// check and replay for an unmodified service. docs/services.md describes what it must do.
//
//   check_service({"node server.js"}, scenario("payment"), {});
#pragma once

#include <string_view>

#include "idemsim/harness/check.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/live/service/service_command.hpp"

namespace idemsim::live {

// Where results and counterexamples name their strategy. The command is never written down, so
// that opening a file cannot run a program.
inline constexpr std::string_view kServiceStrategy = "service";

// Searches on reused processes, by default for 20 s, and reports what repeats on new ones. Throws
// InputError, with the service's output, if it does not start, hangs, exits or never charges.
CheckResult check_service(const ServiceCommand& command, const Scenario& scenario,
                          CheckOptions options);

// On new processes.
CheckResult replay_service(const ServiceCommand& command, const Counterexample& saved);

}  // namespace idemsim::live
