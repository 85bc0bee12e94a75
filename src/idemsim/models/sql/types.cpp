#include "idemsim/models/sql/types.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <string>

#include "idemsim/models/sql/sql_error.hpp"
#include "idemsim/models/sql/time_text.hpp"

namespace idemsim::sql {
namespace {

[[noreturn]] void throw_invalid_input(std::string_view text, Type type) {
  if (type == Type::kNumeric) refuse("the number '{}', which is not a bigint", text);
  throw SqlError("22P02", "invalid input syntax for type {}: \"{}\"", name_of(type), text);
}

std::string_view without_spaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\r\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::int64_t read_integer(std::string_view text, Type type) {
  std::string_view digits = without_spaces(text);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  std::int64_t value = 0;

  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if ((error == std::errc::result_out_of_range || !fits(value, type)) && type != Type::kNumeric) {
    throw SqlError("22003", "value \"{}\" is out of range for type {}", text, name_of(type));
  }
  if (error != std::errc() || stop != digits.data() + digits.size())
    throw_invalid_input(text, type);
  return value;
}

bool read_boolean(std::string_view text) {
  const std::string word = lower_case(without_spaces(text));
  const auto abbreviates = [&](std::string_view full) {
    return !word.empty() && full.starts_with(word);
  };
  if (abbreviates("true") || abbreviates("yes") || word == "on" || word == "1") return true;
  if (abbreviates("false") || abbreviates("no") || word == "of" || word == "off" || word == "0")
    return false;
  throw_invalid_input(text, Type::kBoolean);
}

// 32 hexadecimal digits, perhaps in braces, with a hyphen allowed after any group of four.
std::string read_uuid(std::string_view text) {
  std::string_view rest = text;
  if (rest.starts_with('{') && rest.ends_with('}')) rest = rest.substr(1, rest.size() - 2);
  std::string uuid;
  for (int digit = 0; digit < 32; ++digit) {
    if (digit > 0 && digit % 4 == 0 && rest.starts_with('-')) rest.remove_prefix(1);
    if (rest.empty() || std::isxdigit(static_cast<unsigned char>(rest[0])) == 0) {
      throw_invalid_input(text, Type::kUuid);
    }
    if (digit >= 8 && digit <= 20 && digit % 4 == 0) uuid += '-';
    uuid += rest[0];
    rest.remove_prefix(1);
  }
  if (!rest.empty()) throw_invalid_input(text, Type::kUuid);
  return lower_case(uuid);
}

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array kNames{"unknown",
                              "boolean",
                              "smallint",
                              "integer",
                              "bigint",
                              "numeric",
                              "character varying",
                              "text",
                              "uuid",
                              "timestamp without time zone",
                              "timestamp with time zone",
                              "interval"};
  return kNames.at(static_cast<std::size_t>(type));
}

void throw_out_of_range(Type type) {
  if (type == Type::kNumeric) refuse("numbers beyond the range of bigint");
  throw SqlError("22003", "{} out of range", name_of(type));
}

Value read_as(const Value& value, Type type, Arena& arena) {
  switch (value.type()) {
    case Value::Type::kNull:
      return value;
    case Value::Type::kBoolean:
      if (type == Type::kBoolean) return value;
      break;
    case Value::Type::kTimestamp:
      if (is_timestamp(type)) return Value::of_timestamp(in_range(value.timestamp()));
      break;
    case Value::Type::kInterval:
      if (type == Type::kInterval) return Value::of_interval(in_range(value.interval()));
      break;
    case Value::Type::kInteger:
    case Value::Type::kText:
      break;
  }
  const std::string_view text =
      value.type() == Value::Type::kText ? value.view() : arena.copy(value.text());
  if (is_integer(type)) return Value::of_integer(read_integer(text, type));
  if (is_timestamp(type))
    return Value::of_timestamp(parse_timestamp(text, type == Type::kTimestampTz));
  if (type == Type::kInterval) return Value::of_interval(parse_interval(text));
  if (type == Type::kBoolean) return Value::of_boolean(read_boolean(text));
  return Value::of_text(type == Type::kUuid ? arena.copy(read_uuid(text)) : text);
}

Value cast(const Value& value, Type from, Type to, Arena& arena) {
  if (is_integer(from) && is_integer(to)) {
    if (!fits(value.integer(), to)) throw_out_of_range(to);
    return value;
  }
  if (from == Type::kBoolean) {
    if (is_text(to)) return Value::of_text(value.boolean() ? "true" : "false");
    return Value::of_integer(value.boolean() ? 1 : 0);
  }
  if (from == Type::kInt4 && to == Type::kBoolean) return Value::of_boolean(value.integer() != 0);
  if (from == Type::kTimestamp && is_text(to)) {
    return Value::of_text(arena.copy(print_timestamp(value.timestamp())));
  }
  return read_as(value, to, arena);
}

Value limit_length(std::string_view text, std::uint32_t length, bool is_explicit) {
  if (text.size() <= length) return Value::of_text(text);
  std::size_t end = 0;
  for (std::uint32_t characters = 0; end < text.size(); ++end) {
    if (starts_character(text[end]) && characters++ == length) break;
  }
  if (!is_explicit && text.find_first_not_of(' ', end) != std::string_view::npos) {
    throw SqlError("22001", "value too long for type character varying({})", length);
  }
  return Value::of_text(text.substr(0, end));
}

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace idemsim::sql
