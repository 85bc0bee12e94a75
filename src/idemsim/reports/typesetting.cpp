#include "idemsim/reports/typesetting.hpp"

#include <algorithm>
#include <cmath>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// Moves past one character, and gives its width.
std::size_t take_character(std::string_view& text) {
  constexpr boost::locale::utf::code_point kFirstWide = 0x2e80;
  const auto* next = text.begin();
  const auto character = boost::locale::utf::utf_traits<char>::decode(next, text.end());
  text = {next, text.end()};
  return character >= kFirstWide ? 2 : 1;
}

// The longest start of `text` that fits, and at least one character.
std::string_view fitting_start(std::string_view text, std::size_t columns) {
  std::string_view rest = text;
  std::size_t bytes = 0;
  for (std::size_t used = 0; !rest.empty(); bytes = text.size() - rest.size()) {
    used += take_character(rest);
    if (used > columns && bytes > 0) break;
  }
  return text.substr(0, bytes);
}

}  // namespace

std::string figure(double number) {
  return number >= 100 ? with_commas(static_cast<std::size_t>(std::llround(number)))
                       : fmt::format("{:.3g}", number);
}

std::string rough_duration(Duration duration) {
  using namespace std::chrono_literals;
  if (duration < 1s) return to_text(duration);
  if (duration < 1min) return figure(static_cast<double>(duration.count()) / 1000) + "s";
  return duration < 1h ? to_text(Duration(std::chrono::round<std::chrono::seconds>(duration)))
                       : to_text(Duration(std::chrono::round<std::chrono::minutes>(duration)));
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += take_character(text);
  return columns;
}

std::vector<std::string> wrap(std::string_view text, std::size_t columns, std::size_t lines_max) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = fitting_start(text, columns);
    if (line.size() < text.size() && lines.size() + 1 == lines_max) {
      lines.push_back(std::string(fitting_start(text, columns - 1)) + "…");
      break;
    }
    const std::size_t space = text.rfind(' ', line.size());
    const bool at_space =
        line.size() < text.size() && space != std::string_view::npos && space > line.size() / 3;
    if (at_space) line = text.substr(0, space);
    lines.emplace_back(line);
    text.remove_prefix(line.size() + (at_space ? 1 : 0));
  }
  return lines;
}

std::string aligned(const TextTable& table, std::size_t gap) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_of(printable(row[i])));
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - columns_of(cell), ' ');
      text += i == 0 ? fmt::format("  {}{}", cell, padding)
                     : fmt::format("{:{}}{}{}", "", gap, padding, cell);
    }
    text += '\n';
  }
  return text;
}

}  // namespace idemsim
