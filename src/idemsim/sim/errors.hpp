// Three outcomes are kept apart: bad input throws, a bug in idemsim aborts, and injected faults
// and violated properties are values.
#pragma once

#include <stdexcept>
#include <string>

namespace idemsim {

// The user must change something. The command line prints it and exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The real system accepts this and the model does not. The message names it.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

// Runs `action`, and puts `place` in front of whatever it finds wrong with the input.
template <class Action>
decltype(auto) at_place(const std::string& place, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

[[noreturn]] void abort_on_bug(const char* why, const char* file, int line);

// Checked in every build type.
inline void invariant(bool condition, const char* why, const char* file = __builtin_FILE(),
                      int line = __builtin_LINE()) {
  if (!condition) [[unlikely]] {
    abort_on_bug(why, file, line);
  }
}

}  // namespace idemsim
