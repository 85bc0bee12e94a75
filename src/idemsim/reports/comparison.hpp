// What `compare` finds, and the answer that follows from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/reports/diagram.hpp"
#include "idemsim/reports/measurement.hpp"

namespace idemsim {

// A shrunk counterexample. Several cells share it when each allows its faults.
struct Case {
  std::string scenario;
  std::string strategy;
  std::string effect;
  Violation violation;  // Without its trace, which is large.
  Diagram diagram;
  std::size_t number = 0;  // Its place in Comparison::cases.
};
using Cases = std::vector<std::shared_ptr<Case>>;

struct Cell {
  enum class State : std::uint8_t { kHeld, kViolated, kInconclusive, kNoSite, kRefused };

  State state = State::kInconclusive;
  std::uint64_t runs = 0;
  Cases cases;         // One for each violated property, the gravest first.
  std::string reason;  // Why it is refused, or why its search is unfinished.

  [[nodiscard]] bool violates(std::string_view property) const;
};

std::string_view name_of(Cell::State state);

struct Named {
  std::string name;
  std::string summary;
};

struct MatrixRow {
  std::string strategy;
  std::vector<Cell> cells;
};

struct Matrix {
  std::vector<Named> columns;
  std::vector<MatrixRow> rows;
};

struct Cost {
  Measurement at_rates;
  Measurement under_load;  // With no faults.
};

// Every strategy on one scenario with one effect.
struct Study {
  Named scenario;
  Named effect;
  std::vector<std::string> properties;
  // The first column has only repeated requests. Each later one adds a fault to those, and the last
  // is the scenario itself, with all of its faults together.
  Matrix by_fault;
  std::vector<std::optional<Cost>> costs;  // By row of `by_fault`.
  Matrix elsewhere;                        // The strategies that hold, in the other scenarios.
};

struct Comparison {
  std::string version;
  Seed seed{};
  std::uint32_t load_callers = 0;
  std::vector<Named> strategies;
  std::vector<Study> studies;
  Matrix by_scenario;
  std::vector<Sweep> sweeps;
  Cases cases;
  bool interrupted = false;
};

// Of a row of `by_fault`: nothing in it is violated or unfinished. Its last cell is then a full
// check.
bool holds(const MatrixRow& row);

// Strategies that violate the same properties, of which no other strategy violates only a part.
struct Trade {
  std::vector<std::string> violates;
  std::vector<std::size_t> rows;  // The cheapest first.
  // If all strategies violate the gravest property, one more trade names that which does so under
  // the fewest faults, and these are the faults.
  std::vector<std::string> only_under;
};

// All are rows of `by_fault`.
struct Answer {
  std::vector<std::size_t> holders;  // The cheapest first.
  // The holder that holds in the most other scenarios, if that is more than the cheapest does.
  std::optional<std::size_t> widest;
  std::vector<Trade> trades;  // Only if nothing holds.
  std::vector<std::size_t> undecided;
};

Answer answer_of(const Study& study);
// Null if the strategy does not hold.
const MatrixRow* row_elsewhere(const Study& study, std::size_t row);

}  // namespace idemsim
