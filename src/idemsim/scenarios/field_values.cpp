// A field's value, from and to a document. Every scalar may also be given as text, as `--set` does.
#include <array>
#include <charconv>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/scenarios/fields.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr std::array<std::string_view, 2> kFaultPlaces{"anywhere", "business"};
constexpr std::size_t kTextMax = 64 << 10;

void read_value(std::string* target, const Json& value) { *target = scalar_text(value); }
void read_value(bool* target, const Json& value) { *target = parse_boolean(scalar_text(value)); }
void read_value(Duration* target, const Json& value) {
  *target = parse_duration(scalar_text(value));
}

void read_value(Ratio* target, const Json& value) {
  const std::string text = scalar_text(value);
  if (text == "1") throw InputError("1 could mean 1% or 100%; write '1%' or '100%'");
  *target = parse_ratio(text);
}

void read_value(std::uint32_t* target, const Json& value) {
  const std::int64_t number = parse_integer(scalar_text(value));
  if (number < 0) throw InputError(fmt::format("{} is negative", number));
  // Every field's own limit is lower, and its message gives that.
  *target = static_cast<std::uint32_t>(std::min<std::int64_t>(number, 0xffffffff));
}

void read_value(const Choice& target, const Json& value) {
  *target.value = static_cast<std::uint8_t>(find_name("value", scalar_text(value), target.names));
}

void read_value(FaultPlace target, const Json& value) {
  *target.business_only = find_name("place", scalar_text(value), kFaultPlaces) == 1;
}

void read_value(std::vector<std::string>* target, const Json& value) {
  if (!value.is_array()) {
    *target = split_list(scalar_text(value));
    return;
  }
  target->clear();
  for (const Json& item : value) target->push_back(scalar_text(item));
}

void read_value(std::map<std::string, std::string>* target, const Json& value) {
  if (!value.is_object())
    throw InputError(R"(expected a table, such as { Idempotency-Key = "{key}" })");
  target->clear();
  for (const auto& [name, text] : value.items()) (*target)[name] = scalar_text(text);
}

template <class T>
void read_value(std::optional<T>* target, const Json& value) {
  read_value(&target->emplace(), value);
}

Json write_value(Duration* source) { return to_text(*source); }
Json write_value(Ratio* source) { return to_text(*source); }
Json write_value(const Choice& source) { return source.names[*source.value]; }
Json write_value(FaultPlace source) { return kFaultPlaces[*source.business_only ? 1 : 0]; }

template <class T>
Json write_value(T* source) {
  return *source;
}

template <class T>
Json write_value(std::optional<T>* source) {
  return *source ? write_value(&**source) : Json();
}

template <class T>
const T* value_at(const Field::Target& target) {
  if (T* const* plain = std::get_if<T*>(&target)) return *plain;
  std::optional<T>* const* optional = std::get_if<std::optional<T>*>(&target);
  return optional != nullptr && **optional ? &***optional : nullptr;
}

}  // namespace

std::string scalar_text(const Json& value) {
  if (value.is_structured() || value.is_null()) {
    throw InputError(fmt::format("expected one value, not {}", value.is_array()  ? "a list"
                                                               : value.is_null() ? "null"
                                                                                 : "a table"));
  }
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_number_float()) return value.dump();
  std::array<char, 400> digits{};
  char* end =
      std::to_chars(digits.begin(), digits.end(), value.get<double>(), std::chars_format::fixed)
          .ptr;
  const std::string text(digits.data(), end);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

std::int64_t parse_integer(std::string_view text) {
  std::string digits = boost::trim_copy(std::string(text));
  std::erase(digits, '_');
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  const auto number = whole_number<std::int64_t>(digits);
  if (!number) throw InputError(quoted_text(text) + " is not a whole number of at most 18 digits");
  return *number;
}

bool parse_boolean(std::string_view text) {
  constexpr std::array<std::string_view, 6> kWords{"true", "false", "yes", "no", "on", "off"};
  return find_name("truth value", text, kWords) % 2 == 0;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    std::string item = boost::trim_copy(std::string(text.substr(start, end - start)));
    if (!item.empty()) items.push_back(std::move(item));
    start = end + 1;
  }
  return items;
}

void Field::read(const Json& value) const {
  std::visit([&](const auto& where) { read_value(where, value); }, target);
  check_range();
}

void Field::check_range() const {
  if (const auto* number = value_at<std::uint32_t>(target);
      number != nullptr && (*number < min || *number > max)) {
    throw InputError(
        fmt::format("it must be from {} to {}", min, with_commas(static_cast<std::size_t>(max))));
  }
  if (const auto* duration = value_at<Duration>(target);
      duration != nullptr && (duration->count() < min || duration->count() > max)) {
    throw InputError(fmt::format("{} is outside the range from {} to {}", to_text(*duration),
                                 to_text(Duration(min)), to_text(Duration(max))));
  }
  if (std::string* const* text = std::get_if<std::string*>(&target);
      text != nullptr && (*text)->size() > kTextMax) {
    throw InputError("it is longer than the limit of 64 KiB");
  }
}

Json Field::write() const {
  return std::visit([](const auto& where) { return write_value(where); }, target);
}

}  // namespace idemsim
