// Plans form a tree. A plan's children each add one decision after its last: a further fault, or an
// earlier end for one that lasts. Decisions stand in the order of the run, so each plan occurs
// once.
#include <vector>

#include "idemsim/sim/search.hpp"

namespace idemsim {
namespace {

struct Branch {
  std::uint64_t chance;  // Which of the run's chances to decide something it takes.
  Fault fault;           // The fault to add, unless `moment` is set.
  std::size_t ended = 0;
  std::uint32_t moment = 0;
};

// Follows a plan, and lists the decisions that could come after it.
class Explorer final : public PlannedFaults {
 public:
  Explorer(std::span<const Fault> plan, FaultKinds kinds, bool may_add, std::uint64_t last_chance)
      : PlannedFaults(plan),
        enabled_(kinds),
        left_(plan.size()),
        may_add_(may_add),
        last_chance_(last_chance) {}

  [[nodiscard]] FaultKinds wanted() const override {
    return may_add_ || left_ > 0 ? enabled_ : FaultKinds();
  }

  bool decide(const Offer& offer, Decision& decision) override {
    ++chances_;
    if (left_ > 0 && PlannedFaults::decide(offer, decision)) {
      --left_;
      return true;
    }
    if (!may_add_ || offer.repeat || chances_ <= last_chance_) return false;
    for (std::uint32_t choice = 0; choice < offer.choices; ++choice) {
      branches.push_back(
          {chances_, {offer.kind, offer.site.actor->id, offer.site.step, offer.point, choice}});
    }
    return false;
  }

  void could_end(std::size_t fault, std::uint32_t moment) override {
    if (++chances_ > last_chance_) branches.push_back({chances_, {}, fault, moment});
  }

  std::vector<Branch> branches;

 private:
  FaultKinds enabled_;
  std::size_t left_;
  bool may_add_;
  std::uint64_t last_chance_;
  std::uint64_t chances_ = 0;
};

// Counts the plans below one branch that have exactly `faults` faults.
struct Descent {
  const Search& search;
  Simulator& simulator;
  std::size_t faults;
  std::uint64_t group;
  Tally& tally;
  const std::function<bool()>& go_on;
  std::vector<Fault> plan;

  std::vector<Branch> run(std::uint64_t last_chance) {
    Explorer explorer(plan, search.faults.enabled(), plan.size() < faults, last_chance);
    const RunResult& result =
        simulator.run({.seed = search.seed, .faults = &explorer, .pruning = search.pruning});
    if (plan.size() == faults)
      tally.add(result, simulator, search.seed, {group, tally.runs_by_group[group]++});
    return std::move(explorer.branches);
  }

  void take(const Branch& branch) {
    if (!go_on()) return;
    if (branch.moment == 0) {
      plan.push_back(branch.fault);
    } else {
      plan[branch.ended].end = End{.moment = branch.moment};
    }
    for (const Branch& next : run(branch.chance)) take(next);
    if (branch.moment == 0) {
      plan.pop_back();
    } else {
      plan[branch.ended].end.reset();
    }
  }
};

}  // namespace

Tally search_exhaustively(const Search& search, std::uint32_t faults_max) {
  Explorer first_faults({}, search.faults.enabled(), true, 0);
  search.make_simulator()->run(
      {.seed = search.seed, .faults = &first_faults, .pruning = search.pruning});
  const std::vector<Branch>& roots = first_faults.branches;
  const std::uint64_t groups = 1 + faults_max * roots.size();
  return search_in_units(search, search.shard.share_of(groups),
                         [&](Simulator& simulator, std::uint64_t unit, Tally& tally,
                             const std::function<bool()>& go_on) {
                           const std::uint64_t group = search.shard.nth(unit);
                           Descent descent{
                               search, simulator, group == 0 ? 0 : 1 + (group - 1) / roots.size(),
                               group,  tally,     go_on};
                           if (group == 0) {
                             descent.run(0);
                           } else {
                             descent.take(roots[(group - 1) % roots.size()]);
                           }
                         });
}

}  // namespace idemsim
