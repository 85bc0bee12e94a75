#include "idemsim/models/redis/text.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <type_traits>

namespace idemsim::redis {
namespace {

// `at` is just past the opening bracket, and ends just past the closing one.
bool class_matches(std::string_view pattern, std::size_t& at, char c) {
  const bool negated = at < pattern.size() && pattern[at] == '^';
  if (negated) ++at;
  bool found = false;
  for (; at < pattern.size() && pattern[at] != ']'; ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) {
      found |= pattern[++at] == c;
    } else if (at + 2 < pattern.size() && pattern[at + 1] == '-') {
      const auto [low, high] = std::minmax(pattern[at], pattern[at + 2]);
      found |= low <= c && c <= high;
      at += 2;
    } else {
      found |= pattern[at] == c;
    }
  }
  if (at < pattern.size()) ++at;
  return found != negated;
}

// Matches one character against the pattern's element at `at`, and steps past that element.
bool element_matches(std::string_view pattern, std::size_t& at, char c) {
  const char element = pattern[at++];
  if (element == '?') return true;
  if (element == '[') return class_matches(pattern, at, c);
  if (element == '\\' && at < pattern.size()) return pattern[at++] == c;
  return element == c;
}

std::string flip_case(std::string_view text, char first, char last) {
  std::string flipped(text);
  for (char& c : flipped) {
    if (c >= first && c <= last) c ^= 0x20;
  }
  return flipped;
}

}  // namespace

template <class Real>
std::optional<Real> parse_real(std::string_view text) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text[0])) != 0) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  Real value{};
  if constexpr (std::is_same_v<Real, double>) {
    value = std::strtod(terminated.c_str(), &end);
  } else {
    value = std::strtold(terminated.c_str(), &end);
  }
  if (end != terminated.c_str() + text.size() || std::isnan(value)) return std::nullopt;
  if (errno == ERANGE && (std::isinf(value) || value == 0)) return std::nullopt;
  return value;
}
template std::optional<double> parse_real(std::string_view);
template std::optional<long double> parse_real(std::string_view);

// Only the latest star is ever retried, so the time is at most pattern x text.
bool glob_matches(std::string_view pattern, std::string_view text) {
  if (text.empty()) return pattern.empty();
  std::size_t at = 0;
  std::size_t after_star = 0;
  std::size_t retry = 0;
  for (std::size_t position = 0; position < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      retry = position;
    } else if (at < pattern.size() && element_matches(pattern, at, text[position])) {
      ++position;
    } else if (after_star != 0) {
      at = after_star;
      position = ++retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

std::string lower_case(std::string_view text) { return flip_case(text, 'A', 'Z'); }
std::string upper_case(std::string_view text) { return flip_case(text, 'a', 'z'); }

}  // namespace idemsim::redis
