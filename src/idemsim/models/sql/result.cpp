#include "idemsim/models/sql/result.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/core.h>

namespace idemsim::sql {

const Value& Result::at(std::size_t row, std::size_t column) const {
  if (row >= rows || column >= columns.size()) {
    throw std::out_of_range(fmt::format("the SQL result ({}) has no cell at row {}, column {}",
                                        to_text(*this), row, column));
  }
  return cells[row * columns.size() + column];
}

const Value& Result::operator[](std::string_view column) const {
  const auto found = std::ranges::find(columns, column);
  if (found == columns.end()) {
    throw std::out_of_range(
        fmt::format("the SQL result ({}) has no column \"{}\"", to_text(*this), column));
  }
  return at(0, static_cast<std::size_t>(found - columns.begin()));
}

std::string row_to_text(std::span<const std::string_view> columns, const Value* cells) {
  std::string text;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : " ", columns[i], to_literal(cells[i]));
  }
  return text;
}

std::string to_text(const Result& result) {
  if (result.error != nullptr) {
    return fmt::format("ERROR {} {}", result.error->sqlstate, result.error->message);
  }
  if (result.columns.empty()) {
    constexpr std::array kTags{"SELECT",   "INSERT",    "UPDATE",  "DELETE",   "BEGIN", "COMMIT",
                               "ROLLBACK", "SAVEPOINT", "RELEASE", "ROLLBACK", "SET",   "CREATE"};
    const char* tag = kTags.at(static_cast<std::size_t>(result.command));
    return result.command <= Command::kDelete ? fmt::format("{} {}", tag, result.rows) : tag;
  }
  if (result.rows == 0) return "no rows";
  std::string text;
  for (std::size_t row = 0; row < result.rows; ++row) {
    if (row > 0) text += "; ";
    text += row_to_text(result.columns, result.cells + row * result.columns.size());
  }
  return text;
}

}  // namespace idemsim::sql
