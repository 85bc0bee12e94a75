#include "idemsim/sim/errors.hpp"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace idemsim {

void abort_on_bug(const char* why, const char* file, int line) {
  fmt::print(stderr, "idemsim: internal error at {}:{}: expected that {}\n", file, line, why);
  std::abort();
}

}  // namespace idemsim
