// A scenario and a strategy, checked against each other and ready to run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "idemsim/models/strategy.hpp"
#include "idemsim/scenarios/scenario.hpp"
#include "idemsim/sim/simulator.hpp"

namespace idemsim {

// What stands behind a world's nodes. Each that is left empty is the model.
struct Backends {
  std::function<std::unique_ptr<redis::Store>(Arena&, std::uint32_t node)> redis;
  std::function<std::unique_ptr<sql::Database>(Arena&)> database;
  // An endpoint with Role::kServer that takes RequestMessages, in place of the strategy's handler.
  std::function<std::unique_ptr<Endpoint>(Cluster&, std::uint32_t index)> server;
};

struct Experiment {
  // Applies the scenario's settings to the strategy. Throws InputError if either is invalid, or if
  // the pair is refused.
  Experiment(Scenario given_scenario, Strategy given_strategy, Backends given_backends = {});

  // The experiment must outlive what this makes.
  [[nodiscard]] SimulatorFactory simulators() const;
  [[nodiscard]] bool checks(std::string_view property) const;
  // The built-in ones, and then the scenario's own that must always hold.
  [[nodiscard]] std::vector<std::string> checked_properties() const;
  // Whether a run could be found to violate it.
  [[nodiscard]] bool can_report(std::string_view property) const;
  [[nodiscard]] bool uses_broker() const;

  Scenario scenario;
  Strategy strategy;
  Backends backends;
  Effect effect;
  Duration settle{};  // 0 is off.
};

bool declares(const Strategy& strategy, std::string_view setting);

// Points the scenario at another strategy than its file's. The file's settings carry over where
// that strategy declares them; one that no `known` strategy declares is refused.
void switch_strategy(Scenario& scenario, const Strategy& strategy, std::span<const Strategy> known);

// "Under X": these faults, with drop, and with duplicate and delay held below every lease and
// driver timeout of the strategy, since most faults do harm only when a request is repeated.
Scenario under(Scenario scenario, const Strategy& strategy, FaultKinds kinds);

}  // namespace idemsim
