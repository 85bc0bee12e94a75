// Names as people type them: in any letter case, with hyphens or underscores, or misspelt.
#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace idemsim {

bool same_name(std::string_view left, std::string_view right);

// The index of `name` among `valid`. Throws InputError that suggests the nearest valid name.
// `what` is a noun: "strategy".
std::size_t find_name(std::string_view what, std::string_view name,
                      std::span<const std::string_view> valid);

// The same for a list of things that have a `name`.
template <class List>
const auto& find_named(std::string_view what, std::string_view name, const List& list) {
  std::vector<std::string_view> names;
  names.reserve(list.size());
  for (const auto& item : list) names.emplace_back(item.name);
  return list[find_name(what, name, names)];
}

// Users' text for a one-line message: in quotes, cut short, with control characters escaped.
std::string quoted_text(std::string_view text);
// The same without the quotes, at any length.
std::string printable(std::string_view text, std::size_t length_max = std::string::npos);

// Nothing unless all of `text` is a number that fits.
template <std::integral Integer>
std::optional<Integer> whole_number(std::string_view text, int base = 10) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

// "1 fault", "10,000 runs".
std::string counted(std::size_t count, std::string_view noun);
std::string with_commas(std::size_t number);

}  // namespace idemsim
