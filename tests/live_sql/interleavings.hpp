// Generated steps of two or three sessions that fight over a few rows.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <rapidcheck.h>

#include "idemsim/models/sql/value.hpp"

namespace idemsim::sql {

struct Move {
  enum class Kind : std::uint8_t { kStatement, kDisconnect, kPassTime };

  Kind kind = Kind::kStatement;
  int who = 0;
  std::string statement;
  std::vector<Value> parameters;
  Duration time{};  // Or, if 0, up to the next deadline.
};

std::ostream& operator<<(std::ostream& out, const Move& move);

extern const char* const kInterleavingSchema;
rc::Gen<std::vector<Move>> interleavings();

}  // namespace idemsim::sql
