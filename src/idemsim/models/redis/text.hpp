// Redis's own rules for keywords, numbers and glob patterns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace idemsim::redis {

// In any letter case. The keyword is in lower case.
[[gnu::always_inline]] constexpr bool is_keyword(std::string_view text, std::string_view keyword) {
  if (text.size() != keyword.size()) return false;
  for (std::size_t i = 0; i < keyword.size(); ++i) {
    const int case_bit = keyword[i] >= 'a' && keyword[i] <= 'z' ? 0x20 : 0;
    if ((text[i] | case_bit) != keyword[i]) return false;
  }
  return true;
}

// No plus sign, spaces or leading zeros.
[[gnu::always_inline]] constexpr std::optional<std::int64_t> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > 19) return std::nullopt;
  if (text[0] == '0' && (negative || text.size() > 1)) return std::nullopt;
  std::uint64_t magnitude = 0;
  for (const char c : text) {
    const auto digit = static_cast<unsigned>(c - '0');
    if (digit > 9) return std::nullopt;
    magnitude = magnitude * 10 + digit;
  }
  if (magnitude > std::uint64_t{INT64_MAX} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
}

// For double and long double. Infinity is a number here, and NaN is not.
template <class Real>
std::optional<Real> parse_real(std::string_view text);

bool glob_matches(std::string_view pattern, std::string_view text);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

}  // namespace idemsim::redis
