// Mistakes in a statement or its data. They are thrown inside the model and never leave it.
// Errors that faults and races cause are common, so those travel as values.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "idemsim/models/sql/result.hpp"
#include "idemsim/sim/arena.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::sql {

class SqlError : public std::runtime_error {
 public:
  template <class... Arguments>
  SqlError(const char* sqlstate, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)),
        sqlstate_(sqlstate) {}

  [[nodiscard]] const Error* store(Arena& arena) const {
    return &arena.make<Error>(Error{sqlstate_, arena.copy(what())});
  }

 private:
  const char* sqlstate_;
};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> what, Arguments&&... arguments) {
  throw Unsupported("the PostgreSQL model does not support " +
                    fmt::format(what, std::forward<Arguments>(arguments)...));
}

}  // namespace idemsim::sql
