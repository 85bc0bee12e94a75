// Hunts for violations, and reports the smallest counterexample of each violated property.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

#include "idemsim/reports/results.hpp"
#include "idemsim/scenarios/experiment.hpp"
#include "idemsim/sim/shrink.hpp"

namespace idemsim {

inline constexpr std::uint64_t kDefaultRuns = 10'000;
inline constexpr std::uint32_t kExhaustiveMax = 8;

struct CheckOptions {
  // Left out, it is kDefaultRuns, or as many as the budget allows.
  std::optional<std::uint64_t> runs;
  Seed seed{1};
  std::uint32_t jobs = 0;  // 0 means all cores.
  // Every plan of at most this many faults, in place of random runs.
  std::optional<std::uint32_t> exhaustive;
  std::optional<Duration> budget;  // Of real time.
  // The real time so far that the budget does not count, such as that for starting processes.
  std::function<Duration()> time_off_budget;
  std::optional<Shard> shard;

  const std::atomic<bool>* interrupt = nullptr;
  ProgressListener on_progress;

  bool check_determinism = true;
  // How many failing runs of each property are shrunk, to choose the smallest from.
  std::size_t candidates = PropertyTally::kCandidatesMax;
  ShrinkLimits shrinking;
  Pruning pruning;
};

CheckResult check(const Experiment& experiment, const CheckOptions& options = {});

// The run that `check` makes of this seed, shrunk in the same way.
CheckResult replay_seed(const Experiment& experiment, Seed seed, CheckOptions options = {});

}  // namespace idemsim
