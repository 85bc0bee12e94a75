// Checks and measures many strategies side by side. Every budget is in runs, so the same seed gives
// the same comparison on any machine.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "idemsim/reports/comparison.hpp"
#include "idemsim/scenarios/experiment.hpp"

namespace idemsim {

struct SweepRequest {
  Scenario scenario;
  std::vector<SweepAxis> axes;
  // Only the strategy that the scenario names, in place of each that has the axes' settings.
  bool own_strategy_only = false;
};

// Each scenario's strategy settings go to the strategies that declare them.
struct Contest {
  std::vector<Strategy> strategies;
  // Each is studied fault by fault, with each of `effects`, or else with its own.
  std::vector<Scenario> studied;
  std::vector<std::string> effects;
  std::vector<Scenario> scenarios;  // The columns of the matrix by scenario.
  std::vector<SweepRequest> sweeps;
  // Strategies that take no part, but whose settings a scenario's file may hold.
  std::vector<Strategy> known;
};

struct CompareOptions {
  // For a cell that holds. A strategy is recommended only after at least kDefaultRuns.
  std::optional<std::uint64_t> runs;
  Seed seed{1};
  std::uint32_t jobs = 0;  // 0 means all cores.
  const std::atomic<bool>* interrupt = nullptr;
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> on_progress;
};

// Throws InputError, unless only some pairs of strategy and scenario are refused.
Comparison compare(const Contest& contest, const CompareOptions& options = {});

}  // namespace idemsim
