#include "idemsim/reports/matrix_view.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

bool shows(const Cell& cell, const std::shared_ptr<Case>& found) {
  return std::ranges::count(cell.cases, found) > 0;
}

// One cell, and what its row says of it.
class CellWords {
 public:
  CellWords(const MatrixRow& row, std::size_t column, Columns columns, const Legend& legend)
      : cell_(row.cells[column]), legend_(legend) {
    const bool is_last = column + 1 == row.cells.size();
    const bool adds_fault = columns == Columns::kFaults && column > 0 && !is_last;
    for (const auto& found : cell_.cases)
      (adds_fault && shows(row.cells[0], found) ? inherited_ : own_).push_back(found);
    if (columns == Columns::kFaults && is_last) combined_ = combined_cases(row);
  }

  // Lower case is for what fails in the first column already.
  [[nodiscard]] std::string own_signs() const {
    constexpr std::string_view kOfState[] = {"✓", "", "?", "·", "n/a"};
    std::string signs(kOfState[raw(cell_.state)]);
    for (const auto& found : own_)
      signs += legend_.sign_of(found->violation.property) + (is_combined(found) ? "*" : "");
    return signs;
  }
  [[nodiscard]] std::string inherited_signs() const {
    std::string signs;
    for (const auto& found : inherited_) signs += legend_.sign_of(found->violation.property);
    return boost::to_lower_copy(signs);
  }

  [[nodiscard]] std::string_view tone() const {
    if (cell_.state != Cell::State::kViolated) return name_of(cell_.state);
    if (own_.empty()) return "inherited";
    // A wrong answer is bad, and a wrong balance is worse.
    const bool only_answers = std::ranges::all_of(own_, [](const auto& found) {
      const std::string& property = found->violation.property;
      return property == "response-mismatch" || property == "wrong-response" || property == "stuck";
    });
    return only_answers ? "mild" : "violated";
  }

  [[nodiscard]] std::string sentence() const {
    const std::string runs = counted(cell_.runs, "run");
    if (cell_.state == Cell::State::kHeld) return fmt::format("No violation in {}.", runs);
    if (cell_.state == Cell::State::kNoSite)
      return fmt::format("This fault found nothing to strike in {}.", runs);
    if (cell_.state == Cell::State::kRefused) return "Refused: " + cell_.reason;
    if (cell_.cases.empty()) return fmt::format("Inconclusive after {}. {}", runs, cell_.reason);
    std::vector<std::string> parts;
    for (const auto& found : own_) {
      parts.push_back(found->violation.property +
                      (is_combined(found) ? " (by " + faults_of(*found) + ")" : ""));
    }
    for (const auto& found : inherited_)
      parts.push_back(found->violation.property + " (without this fault too)");
    const std::string rest = !cell_.reason.empty() ? " " + cell_.reason
                             : cell_.runs > 0      ? fmt::format(" Nothing else in {}.", runs)
                                                   : "";
    return fmt::format("Violates {}.{}", joined(parts), rest);
  }

  [[nodiscard]] std::string numbers() const {
    Cases all = own_;
    all.insert(all.end(), inherited_.begin(), inherited_.end());
    return case_numbers(all);
  }

 private:
  [[nodiscard]] bool is_combined(const std::shared_ptr<Case>& found) const {
    return std::ranges::count(combined_, found) > 0;
  }

  const Cell& cell_;
  const Legend& legend_;
  Cases own_;
  Cases inherited_;
  Cases combined_;
};

std::string short_count(std::uint64_t runs) {
  const std::uint64_t hundreds = runs / 100;
  return runs >= 1000 ? figure(static_cast<double>(hundreds) / 10) + "k" : std::to_string(runs);
}

}  // namespace

Legend::Legend(const Comparison& comparison) {
  constexpr std::string_view kLetters = "DLMWS";
  static_assert(kLetters.size() == kBuiltinProperties.size());
  for (const BuiltinProperty& property : kBuiltinProperties) {
    entries_.push_back({std::string(1, kLetters[entries_.size()]),
                        {std::string(property.name), std::string(property.summary)}});
  }
  for (const auto& found : comparison.cases) {
    const std::string& property = found->violation.property;
    const auto is_same = [&](const Entry& entry) { return entry.property.name == property; };
    if (std::ranges::any_of(entries_, is_same)) continue;
    entries_.push_back(
        {fmt::format("P{}", entries_.size() - kLetters.size() + 1),
         {property, is_defect(property) ? "a defect of the strategy's code" : "a scenario's own"}});
  }
}

const std::string& Legend::sign_of(std::string_view property) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.property.name == property; });
  invariant(found != entries_.end(), "every case of a comparison is listed in it");
  return found->sign;
}

Json Legend::view() const {
  Json list = Json::array();
  for (const auto& [sign, property] : entries_)
    list.push_back({{"sign", sign}, {"name", property.name}, {"summary", property.summary}});
  return list;
}

Json matrix_view(const Matrix& matrix, Columns columns, const Legend& legend) {
  Json heads = Json::array();
  for (const auto& [name, summary] : matrix.columns)
    heads.push_back({{"name", name}, {"summary", summary}});
  Json rows = Json::array();
  for (const MatrixRow& row : matrix.rows) {
    Json cells = Json::array();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const CellWords words(row, column, columns, legend);
      const Cell& cell = row.cells[column];
      Json& view = cells.emplace_back();
      view["tone"] = words.tone();
      view["signs"] = words.own_signs();
      view["inherited"] = words.inherited_signs();
      view["runs"] = cell.state == Cell::State::kHeld ? short_count(cell.runs) : "";
      view["sentence"] = words.sentence();
      view["cases"] = words.numbers();
    }
    rows.push_back({{"strategy", row.strategy},
                    {"holds", columns == Columns::kFaults && holds(row)},
                    {"cells", std::move(cells)}});
  }
  return {{"by_fault", columns == Columns::kFaults},
          {"columns", std::move(heads)},
          {"rows", std::move(rows)}};
}

TextTable matrix_table(const Matrix& by_fault, const Legend& legend) {
  TextTable table{{""}};
  for (const Named& column : by_fault.columns) table[0].push_back(column.name.substr(0, 5));
  for (const MatrixRow& row : by_fault.rows) {
    table.push_back({row.strategy});
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const CellWords words(row, column, Columns::kFaults, legend);
      table.back().push_back(words.own_signs() + words.inherited_signs());
    }
  }
  return table;
}

std::vector<std::string> properties_of(const Cell& cell) {
  std::vector<std::string> names;
  names.reserve(cell.cases.size());
  for (const auto& found : cell.cases) names.push_back(found->violation.property);
  return names;
}

std::string case_numbers(const Cases& cases) {
  std::vector<std::string> numbers;
  numbers.reserve(cases.size());
  for (const auto& found : cases) numbers.push_back(std::to_string(found->number));
  return joined(numbers, " ");
}

std::string faults_of(const Case& found) {
  std::vector<std::string> kinds;
  for (const Fault& fault : found.violation.episode.plan.faults) {
    if (std::ranges::count(kinds, name_of(fault.kind)) == 0)
      kinds.emplace_back(name_of(fault.kind));
  }
  return kinds.empty() ? "no fault" : joined(kinds, " + ");
}

Cases combined_cases(const MatrixRow& by_fault) {
  Cases cases = by_fault.cells.back().cases;
  std::erase_if(cases, [&](const auto& found) {
    return found->violation.episode.plan.faults.size() < 2 ||
           std::any_of(
               by_fault.cells.begin(), by_fault.cells.end() - 1,
               [&](const Cell& cell) { return cell.violates(found->violation.property); });
  });
  return cases;
}

}  // namespace idemsim
