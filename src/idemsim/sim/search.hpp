// The two ways of hunting for violations. Each gives the same result for any number of threads or
// shards.
#pragma once

#include <cstdint>
#include <functional>

#include "idemsim/sim/simulator.hpp"
#include "idemsim/sim/tally.hpp"

namespace idemsim {

struct Shard {
  std::uint32_t index = 1;  // Counts from 1.
  std::uint32_t count = 1;

  // How many of `total` numbered things fall to this shard, and which is its `n`-th.
  [[nodiscard]] std::uint64_t share_of(std::uint64_t total) const {
    return total / count + (index <= total % count ? 1 : 0);
  }
  [[nodiscard]] std::uint64_t nth(std::uint64_t n) const { return n * count + index - 1; }
};

// Called under a lock. `runs` includes some that `so_far` lacks. `done` is the share of the search
// that is over, from 0 to 1.
using ProgressListener = std::function<void(const Tally& so_far, std::uint64_t runs, double done)>;

struct Search {
  SimulatorFactory make_simulator;
  FaultSpecs faults;
  std::uint32_t operations = 1;
  Seed seed{1};
  Shard shard;
  std::uint32_t jobs = 0;
  Pruning pruning;
  // Once one fault violates this property the verdict is known, and larger plans are merged more.
  std::string_view gravest;
  // How many second faults an exhaustive search keeps in memory at once, in about 28 MB.
  std::size_t batch_size = 500'000;
  // Asked before each run, from every thread.
  std::function<bool()> interrupted;
  ProgressListener on_progress;
};

// Run i has the seed `search.seed + i`, and faults drawn from it.
Tally search_randomly(const Search& search, std::uint64_t runs);

// Every plan of at most `faults_max` faults that pruning leaves, fewest first, with latencies and
// balancing fixed by the seed. A fault that lasts is tried to its `max`, and to just after each
// moment before that.
Tally search_exhaustively(const Search& search, std::uint32_t faults_max);

using UnitSearch =
    std::function<void(Simulator&, std::uint64_t unit, Tally&, const std::function<bool()>& go_on)>;
// Runs units of a search, each on some thread's simulator, and adds their tallies to `total` in
// order. `done_after` gives the share of the whole search that is over after so many units.
void search_in_units(const Search& search, std::uint64_t units, const UnitSearch& search_unit,
                     Tally& total, const std::function<double(std::uint64_t)>& done_after);

inline double share(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// How many runs make a unit that is long enough to hand to a thread, and short enough to share out.
std::uint64_t runs_per_unit(std::uint64_t runs, std::uint32_t operations, std::uint32_t jobs);

}  // namespace idemsim
