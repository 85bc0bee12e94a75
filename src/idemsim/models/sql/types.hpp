// PostgreSQL's static types, and the conversions between their values.
#pragma once

#include <cstdint>
#include <string_view>

#include "idemsim/models/sql/value.hpp"
#include "idemsim/sim/arena.hpp"

namespace idemsim::sql {

// Within a family, a later type can hold the values of an earlier one.
enum class Type : std::uint8_t {
  kUnknown,  // A quoted literal, NULL or a parameter, until its use gives it a type.
  kBoolean,
  kInt2,
  kInt4,
  kInt8,
  kNumeric,  // Whole numbers only: sum(bigint), and a parameter that multiplies an interval.
  kVarchar,
  kText,
  kUuid,
  kTimestamp,
  kTimestampTz,
  kInterval,
};

struct ColumnType {
  Type type = Type::kUnknown;
  std::uint32_t length = 0;  // Of varchar(n), or 0.
};

constexpr bool is_integer(Type type) { return type >= Type::kInt2 && type <= Type::kNumeric; }
constexpr bool is_text(Type type) { return type == Type::kVarchar || type == Type::kText; }
constexpr bool is_timestamp(Type type) {
  return type == Type::kTimestamp || type == Type::kTimestampTz;
}
constexpr bool same_family(Type left, Type right) {
  return left == right || (is_integer(left) && is_integer(right)) ||
         (is_text(left) && is_text(right)) || (is_timestamp(left) && is_timestamp(right));
}

constexpr std::int64_t max_of(Type type) {
  if (type == Type::kInt2) return INT16_MAX;
  return type == Type::kInt4 ? INT32_MAX : INT64_MAX;
}
constexpr bool fits(std::int64_t value, Type type) {
  return value <= max_of(type) && value >= -max_of(type) - 1;
}

std::string_view name_of(Type type);
[[noreturn]] void throw_out_of_range(Type type);

// Whether a parameter is already what reading its text as `type` would give.
inline bool has_type(const Value& value, Type type) {
  if (value.type() == Value::Type::kText) return is_text(type);
  return value.type() == Value::Type::kInteger && is_integer(type) && fits(value.integer(), type);
}

// Reads the text of a literal or a parameter, as the type's input function does.
Value read_as(const Value& value, Type type, Arena& arena);
Value cast(const Value& value, Type from, Type to, Arena& arena);
// Fits text into varchar(length). Only an explicit cast may cut off more than spaces.
Value limit_length(std::string_view text, std::uint32_t length, bool is_explicit);
std::size_t count_characters(std::string_view text);
std::string lower_case(std::string_view text);

}  // namespace idemsim::sql
