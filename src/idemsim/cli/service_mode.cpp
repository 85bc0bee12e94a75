#include "idemsim/cli/commands.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim {

CheckResult check_service(const Invocation& /*invocation*/, Scenario /*base*/,
                          CheckOptions /*options*/) {
  throw Unsupported("--service is not supported");
}

CheckResult replay_service(const Invocation& /*invocation*/, Counterexample /*saved*/) {
  throw Unsupported("--service is not supported");
}

}  // namespace idemsim
