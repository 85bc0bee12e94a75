#include "idemsim/sim/task.hpp"

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim {

void refuse_misplaced_frame(std::source_location coroutine) {
  throw InputError(fmt::format(
      "{}:{}: g++ 12 miscompiles this coroutine, because it has co_await in a condition and no "
      "local variable; put the awaited value in a variable, and test that",
      coroutine.file_name(), coroutine.line()));
}

}  // namespace idemsim
