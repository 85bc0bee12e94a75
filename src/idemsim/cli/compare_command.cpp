#include "idemsim/cli/commands.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim {

ExitStatus run_compare(const Invocation& /*invocation*/) {
  throw Unsupported("compare is not supported");
}

}  // namespace idemsim
