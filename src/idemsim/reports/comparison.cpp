#include "idemsim/reports/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace idemsim {
namespace {

// Round trips, then latency, then bytes. What could not be measured comes last.
auto price_of(const std::optional<Cost>& cost) {
  const Measurement none;
  const Measurement& load = cost ? cost->under_load : none;
  return std::tuple(!cost || !load.doubts.empty(), std::llround(load.round_trips * 10),
                    load.latency.p50.value_or(kDurationMax), load.stored_bytes);
}

bool violates_any(const MatrixRow& row) {
  return std::ranges::count(row.cells, Cell::State::kViolated, &Cell::state) > 0;
}

// A defect stops a search, which leaves the strategy's other properties unknown.
bool was_searched(const MatrixRow& row) {
  return std::ranges::all_of(row.cells, [](const Cell& cell) { return cell.reason.empty(); });
}

std::vector<std::string> violated_by(const Study& study, std::size_t row) {
  std::vector<std::string> violated = study.properties;
  std::erase_if(violated, [&](const std::string& property) {
    return std::ranges::none_of(study.by_fault.rows[row].cells,
                                [&](const Cell& cell) { return cell.violates(property); });
  });
  return violated;
}

// The faults under which a row violates the gravest property.
std::vector<std::string> exposure_of(const Study& study, std::size_t row) {
  std::vector<std::string> faults;
  for (std::size_t column = 0; column + 1 < study.by_fault.columns.size(); ++column) {
    if (study.by_fault.rows[row].cells[column].violates(study.properties.front()))
      faults.push_back(study.by_fault.columns[column].name);
  }
  return faults;
}

void add_least_exposed(const Study& study, const std::vector<std::size_t>& rows,
                       std::vector<Trade>& trades) {
  const auto exposure = [&](std::size_t row) { return exposure_of(study, row).size(); };
  const std::size_t least = std::ranges::min(rows, {}, exposure);
  if (exposure(least) > 0 && exposure(least) < exposure(trades.front().rows.front()))
    trades.push_back({violated_by(study, least), {least}, exposure_of(study, least)});
}

std::vector<Trade> trades_of(const Study& study, std::vector<std::size_t> rows) {
  std::erase_if(rows, [&](std::size_t row) {
    return violated_by(study, row).empty() || !was_searched(study.by_fault.rows[row]);
  });
  std::vector<Trade> groups;
  for (const std::size_t row : rows) {
    const std::vector<std::string> violated = violated_by(study, row);
    const auto same = std::ranges::find(groups, violated, &Trade::violates);
    (same != groups.end() ? *same : groups.emplace_back(Trade{violated, {}})).rows.push_back(row);
  }
  const auto has = [](const Trade& trade, const std::string& property) {
    return std::ranges::count(trade.violates, property) > 0;
  };
  std::vector<Trade> trades;
  for (const Trade& group : groups) {
    const auto is_better = [&](const Trade& other) {
      return &other != &group && std::ranges::all_of(other.violates, [&](const std::string& each) {
        return has(group, each);
      });
    };
    if (std::ranges::none_of(groups, is_better)) trades.push_back(group);
  }
  // Those that keep the gravest properties come first.
  std::ranges::sort(trades, [&](const Trade& left, const Trade& right) {
    for (const std::string& property : study.properties) {
      if (has(left, property) != has(right, property)) return has(right, property);
    }
    return false;
  });
  if (!trades.empty()) add_least_exposed(study, rows, trades);
  return trades;
}

}  // namespace

bool Cell::violates(std::string_view property) const {
  return std::ranges::any_of(
      cases, [&](const auto& each) { return each->violation.property == property; });
}

std::string_view name_of(Cell::State state) {
  constexpr std::string_view kNames[] = {"held", "violated", "inconclusive", "no-site", "refused"};
  return kNames[raw(state)];
}

bool holds(const MatrixRow& row) {
  return row.cells.back().state == Cell::State::kHeld &&
         std::ranges::all_of(row.cells, [](const Cell& cell) {
           return cell.state == Cell::State::kHeld || cell.state == Cell::State::kNoSite;
         });
}

const MatrixRow* row_elsewhere(const Study& study, std::size_t row) {
  const std::vector<MatrixRow>& rows = study.elsewhere.rows;
  const auto found =
      std::ranges::find(rows, study.by_fault.rows[row].strategy, &MatrixRow::strategy);
  return found == rows.end() ? nullptr : &*found;
}

Answer answer_of(const Study& study) {
  std::vector<std::size_t> rows(study.by_fault.rows.size());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  std::ranges::sort(rows, {},
                    [&](std::size_t row) { return std::pair(price_of(study.costs[row]), row); });
  Answer answer;
  for (const std::size_t row : rows) {
    const MatrixRow& cells = study.by_fault.rows[row];
    if (holds(cells)) {
      answer.holders.push_back(row);
    } else if (!violates_any(cells)) {
      answer.undecided.push_back(row);
    }
  }
  if (answer.holders.empty()) {
    answer.trades = trades_of(study, rows);
    return answer;
  }
  const std::size_t widest = std::ranges::max(answer.holders, {}, [&](std::size_t row) {
    const MatrixRow* others = row_elsewhere(study, row);
    return others == nullptr ? 0
                             : std::ranges::count(others->cells, Cell::State::kHeld, &Cell::state);
  });
  if (widest != answer.holders.front()) answer.widest = widest;
  return answer;
}

}  // namespace idemsim
