// The flags that go with --service.
#include <fmt/core.h>

#include "idemsim/cli/commands.hpp"
#include "idemsim/live/service/service_check.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

live::ServiceCommand service_command(const Arguments& arguments) {
  if (arguments.service->find_first_not_of(" \t\n") == std::string::npos) {
    throw InputError("--service: the command is empty");
  }
  if (arguments.strategy) throw InputError("--strategy: a service takes the strategy's place");
  if (arguments.live) throw InputError("--live: a service runs against the model of Redis");
  if (arguments.effect && !same_name(*arguments.effect, "gateway")) {
    throw Unsupported(fmt::format("--effect: a service's effect is gateway, and not {}",
                                  quoted_text(*arguments.effect)));
  }
  return {*arguments.service};
}

}  // namespace

CheckResult check_service(const Invocation& invocation, Scenario base, CheckOptions options) {
  const live::ServiceCommand command = service_command(invocation.arguments);
  apply_flags(base, invocation.arguments);
  return live::check_service(command, base, std::move(options));
}

CheckResult replay_service(const Invocation& invocation, Counterexample saved) {
  const live::ServiceCommand command = service_command(invocation.arguments);
  apply_flags(saved.scenario, invocation.arguments);
  return live::replay_service(command, saved);
}

}  // namespace idemsim
