// Plans form a tree. A plan's children each add one decision after its last: a further fault, or an
// earlier end for one that lasts. Decisions stand in the order of the run, so each plan occurs
// once.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "idemsim/sim/search.hpp"
#include "idemsim/sim/state_keys.hpp"

namespace idemsim {

struct Branch {
  // The fault to add, unless `moment` is set. It is no Fault, since many are kept and that is
  // large.
  ActorId actor{};
  std::uint32_t step = 0;
  std::uint32_t choice = 0;
  FaultKind kind{};
  Point point{};

  bool is_leaf = false;
  std::uint8_t ended = 0;  // Which of the plan's faults ends at `moment`.
  std::uint32_t moment = 0;

  StateKey key = StateKey::kUnique;
  std::uint64_t victim = 0;  // See StateKeys::victim_of.

  [[nodiscard]] bool adds_fault() const { return moment == 0; }
};

// Goes down the tree depth first, and takes no two branches with one key.
class TreeWalk {
 public:
  struct Options {
    std::size_t faults_max;
    Merging merging;
    // Asked before each run.
    std::function<bool()> go_on;
    std::function<void(const std::vector<Fault>&, const RunResult&)> on_run = {};
    // Gets the branches that add a fault, which are then not taken.
    std::function<void(const std::vector<Fault>&, const Branch&)> on_further_fault = {};
  };

  TreeWalk(const Search& search, Simulator& simulator, Options options);

  // Runs the empty plan, and lists the first faults.
  std::vector<Branch> roots();
  // Runs the plan that `branch` leads to, and all below it.
  void take(std::vector<Fault>& plan, const Branch& branch);
  // Whether the last run had state that no key shows.
  [[nodiscard]] bool blind() const { return states_.blind(); }

 private:
  std::vector<Branch> run(const std::vector<Fault>& plan, const Branch& last);
  bool is_new(StateKey key);

  const Search& search_;
  Simulator& simulator_;
  Options options_;
  FaultKinds kinds_;
  StateKeys states_;
  boost::unordered_flat_set<StateKey> seen_;
};

}  // namespace idemsim
