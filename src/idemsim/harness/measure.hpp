// How often a strategy fails, and what it costs, with faults drawn at the scenario's own rates.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "idemsim/reports/measurement.hpp"
#include "idemsim/scenarios/experiment.hpp"

namespace idemsim {

struct MeasureOptions {
  std::uint64_t runs = 10'000;
  Seed seed{1};
  std::uint32_t jobs = 0;  // 0 means all cores.
  const std::atomic<bool>* interrupt = nullptr;
  std::function<void(std::uint64_t runs)> on_progress;
};

// It stops, with a doubt, at a run that ends in a defect or is cut short. That run is not counted.
Measurement measure(const Experiment& experiment, const MeasureOptions& options = {});

}  // namespace idemsim
