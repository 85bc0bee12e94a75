// What a search has found so far. Tallies add up, in any order, to the same total.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "idemsim/sim/simulator.hpp"
#include "idemsim/sim/state_keys.hpp"

namespace idemsim {

// A run's place in the whole search, whichever shard or thread it fell to. A random search has one
// group; an exhaustive one has a group for each unit of its work.
struct Position {
  std::uint64_t group = 0;
  std::uint64_t index = 0;
  auto operator<=>(const Position&) const = default;
};

// Failing runs with fewer faults shrink to shorter stories.
struct Rank {
  std::size_t faults = 0;
  Position position;
  auto operator<=>(const Rank&) const = default;
};

struct Candidate {
  Rank rank;
  Plan plan;
};

struct PropertyTally {
  static constexpr std::size_t kCandidatesMax = 4;

  std::uint64_t runs = 0;
  Position first;
  std::vector<Candidate> candidates;  // The best first.
};

struct Tally {
  std::uint64_t runs = 0;
  std::uint64_t messages = 0;
  std::uint64_t digest = 0;
  Exercised exercised;
  std::map<std::string, PropertyTally, std::less<>> violated;
  std::set<std::string, std::less<>> reached;
  std::map<std::uint64_t, std::uint64_t> runs_by_group;  // Of an exhaustive search.
  Merging merging = Merging::kNone;                      // Among its plans of two or more faults.
  bool defect = false;
  bool cut_short = false;    // A run hit the limit on events.
  bool interrupted = false;  // By the user or the time budget.

  // `simulator` has just given `result`.
  void add(const RunResult& result, const Simulator& simulator, Seed seed, Position position);
  Tally& operator+=(const Tally& other);
  // Takes over only its reasons to stop.
  void stop_like(const Tally& other);

  [[nodiscard]] bool stopped() const { return defect || cut_short || interrupted; }
  // How many runs the whole search takes to get there, that one included.
  [[nodiscard]] std::uint64_t runs_until(Position position) const;
};

}  // namespace idemsim
