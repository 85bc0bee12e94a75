// What names on the command line can refer to: the built-in things and the program's own.
#pragma once

#include <string_view>
#include <vector>

#include "idemsim/cli/arguments.hpp"
#include "idemsim/scenarios/experiment.hpp"

namespace idemsim {

class Catalogue {
 public:
  Catalogue(std::vector<Strategy> own_strategies, std::vector<Scenario> own_scenarios);

  // Each throws InputError.
  [[nodiscard]] const Strategy& strategy(std::string_view name) const;
  [[nodiscard]] Scenario scenario(std::string_view name_or_path) const;

  [[nodiscard]] const std::vector<Strategy>& strategies() const { return strategies_; }
  [[nodiscard]] const std::vector<Scenario>& own_scenarios() const { return own_scenarios_; }
  // The built-in ones, and then the program's own.
  [[nodiscard]] std::vector<Scenario> scenarios() const;

  // The scenario with all of the flags applied, --strategy and --effect included.
  [[nodiscard]] Experiment experiment(Scenario base, const Arguments& arguments) const;

 private:
  std::vector<Strategy> strategies_;
  std::vector<Scenario> own_scenarios_;
};

// Applies --set, --faults and --property.
void apply_flags(Scenario& scenario, const Arguments& arguments);

}  // namespace idemsim
