#pragma once

#include <cstdint>
#include <string>

#include "idemsim/cli/arguments.hpp"
#include "idemsim/cli/catalogue.hpp"
#include "idemsim/harness/check.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/reports/text.hpp"

namespace idemsim {

enum class ExitStatus : std::uint8_t { kHeld = 0, kViolated = 1, kBadInput = 2, kInconclusive = 3 };

struct Invocation {
  Arguments arguments;
  Catalogue catalogue;
};

// It refers to `arguments`.
ReplayCommand replay_command_for(const Arguments& arguments);

// Each throws InputError.
ExitStatus run_list(const Invocation& invocation);
ExitStatus run_show(const Invocation& invocation);
ExitStatus run_check(const Invocation& invocation);
ExitStatus run_replay(const Invocation& invocation);
ExitStatus run_merge(const Invocation& invocation);
ExitStatus run_measure(const Invocation& invocation);
ExitStatus run_compare(const Invocation& invocation);

// check and replay with --service. `base` and `saved` have had no flag applied yet.
CheckResult check_service(const Invocation& invocation, Scenario base, CheckOptions options);
CheckResult replay_service(const Invocation& invocation, Counterexample saved);

}  // namespace idemsim
