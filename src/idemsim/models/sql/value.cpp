#include "idemsim/models/sql/value.hpp"

#include <array>
#include <stdexcept>

#include <fmt/core.h>

#include "idemsim/models/sql/time_text.hpp"

namespace idemsim::sql {

std::string Value::text() const {
  switch (type_) {
    case Type::kNull:
      break;
    case Type::kBoolean:
      return boolean() ? "t" : "f";
    case Type::kInteger:
      return std::to_string(integer());
    case Type::kText:
      return std::string(view());
    case Type::kTimestamp:
      return print_timestamp(timestamp()) + "+00";
    case Type::kInterval:
      return print_interval(interval());
  }
  return "";
}

void Value::throw_not(Type wanted) const {
  constexpr std::array kNames{"null", "a boolean",   "an integer",
                              "text", "a timestamp", "an interval"};
  throw std::logic_error(fmt::format("the SQL value {} is not {}", to_literal(*this),
                                     kNames.at(static_cast<std::size_t>(wanted))));
}

std::string to_literal(const Value& value) {
  if (value.null()) return "NULL";
  if (value.type() == Value::Type::kBoolean) return value.boolean() ? "true" : "false";
  if (value.type() == Value::Type::kInteger) return value.text();
  std::string literal = "'";
  for (const char c : value.text()) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

}  // namespace idemsim::sql
