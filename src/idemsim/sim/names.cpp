#include "idemsim/sim/names.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim {
namespace {

char fold(char c) {
  if (c == '_') return '-';
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replaced = diagonal + (fold(c) == fold(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool same_name(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, fold, fold);
}

std::size_t find_name(std::string_view what, std::string_view name,
                      std::span<const std::string_view> valid) {
  for (std::size_t i = 0; i < valid.size(); ++i) {
    if (same_name(name, valid[i])) return i;
  }
  std::string message = fmt::format("unknown {} {}", what, quoted_text(name));
  if (valid.empty()) throw InputError(message + "; there are none");
  const std::string_view start = name.substr(0, 100);
  const std::string_view nearest = std::ranges::min(valid, {}, [&](std::string_view candidate) {
    // A name that is only cut short, or lacks its table, is nearer than its distance says.
    const bool part = start.size() > 2 && candidate.find(start) != std::string_view::npos;
    return std::pair(!part, edit_distance(start, candidate));
  });
  message += fmt::format("; did you mean '{}'?", printable(nearest));
  if (valid.size() > 1 && valid.size() <= 6) {
    message += fmt::format(" (one of: {})", fmt::join(valid, ", "));
  }
  throw InputError(message);
}

std::string printable(std::string_view text, std::size_t length_max) {
  std::string result;
  std::size_t characters = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (!continues_character && characters++ == length_max) return result + "...";
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

std::string quoted_text(std::string_view text) { return "'" + printable(text, 80) + "'"; }

std::string with_commas(std::size_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace idemsim
