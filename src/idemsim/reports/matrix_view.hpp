// A matrix as signs and words, the same in every format.
#pragma once

#include <string>
#include <vector>

#include "idemsim/reports/comparison.hpp"
#include "idemsim/reports/typesetting.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

// A letter for each built-in property, and a number for each other one that a comparison found.
class Legend {
 public:
  explicit Legend(const Comparison& comparison);

  [[nodiscard]] const std::string& sign_of(std::string_view property) const;
  [[nodiscard]] Json view() const;

 private:
  struct Entry {
    std::string sign;
    Named property;
  };
  std::vector<Entry> entries_;
};

enum class Columns : std::uint8_t { kFaults, kScenarios };

// For matrix.html, matrix.md and matrix.svg.
Json matrix_view(const Matrix& matrix, Columns columns, const Legend& legend);
// Short enough for a terminal.
TextTable matrix_table(const Matrix& by_fault, const Legend& legend);

std::vector<std::string> properties_of(const Cell& cell);
// For an element's data-cases.
std::string case_numbers(const Cases& cases);
// "pause + crash"
std::string faults_of(const Case& found);
// Those that only all faults together show.
Cases combined_cases(const MatrixRow& by_fault);

}  // namespace idemsim
