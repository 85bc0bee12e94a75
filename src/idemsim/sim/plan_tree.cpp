#include "idemsim/sim/plan_tree.hpp"

namespace idemsim {
namespace {

// Follows a plan, and lists the decisions that could come after its last.
class Explorer final : public PlannedFaults {
 public:
  // With no `further_kinds`, only ends are listed.
  Explorer(std::span<const Fault> plan, const Branch& last, FaultKinds further_kinds,
           StateKeys* states)
      : PlannedFaults(plan),
        last_(last),
        further_kinds_(further_kinds),
        states_(states),
        faults_left_(plan),
        end_is_left_(!last.adds_fault()) {}

  [[nodiscard]] FaultKinds wanted() const override {
    FaultKinds kinds = further_kinds_;
    for (const Fault& fault : faults_left_) kinds.add(fault.kind);
    return kinds;
  }
  [[nodiscard]] bool minds_repeats() const override { return !further_kinds_.empty(); }

  bool decide(const Offer& offer, Decision& decision) override {
    if (!faults_left_.empty() && PlannedFaults::decide(offer, decision)) {
      faults_left_ = faults_left_.subspan(1);
      return true;
    }
    if (further_kinds_.empty() || offer.repeat || !is_past_plan()) return false;
    Branch branch{offer.site.actor->id, offer.site.step, 0, offer.kind, offer.point};
    const StateKey key = states_ != nullptr ? states_->key_of(offer) : StateKey::kUnique;
    if (key != StateKey::kUnique) branch.victim = states_->victim_of(offer);
    for (; branch.choice < offer.choices; ++branch.choice) {
      if (key != StateKey::kUnique) branch.key = StateKey{mix(raw(key), branch.choice)};
      branches.push_back(branch);
    }
    return false;
  }

  void could_end(std::size_t fault, std::uint32_t moment) override {
    if (!is_past_plan()) {
      end_is_left_ = end_is_left_ && (fault != last_.ended || moment != last_.moment);
      return;
    }
    Branch& branch =
        branches.emplace_back(Branch{.ended = static_cast<std::uint8_t>(fault), .moment = moment});
    if (states_ == nullptr) return;
    branch.key = states_->key_of_end(fault);
    branch.is_leaf = further_kinds_.empty() && states_->open_holds() == 1;
  }

  std::vector<Branch> branches;

 private:
  [[nodiscard]] bool is_past_plan() const { return faults_left_.empty() && !end_is_left_; }

  const Branch& last_;
  FaultKinds further_kinds_;
  StateKeys* states_;
  std::span<const Fault> faults_left_;
  bool end_is_left_;
};

}  // namespace

TreeWalk::TreeWalk(const Search& search, Simulator& simulator, Options options)
    : search_(search),
      simulator_(simulator),
      options_(std::move(options)),
      kinds_(search.faults.enabled()),
      states_(options_.merging) {}

std::vector<Branch> TreeWalk::roots() { return run({}, {}); }

std::vector<Branch> TreeWalk::run(const std::vector<Fault>& plan, const Branch& last) {
  StateKeys* states = options_.merging == Merging::kNone || last.is_leaf ? nullptr : &states_;
  Explorer explorer(plan, last, plan.size() < options_.faults_max ? kinds_ : FaultKinds(), states);
  const RunResult& result = simulator_.run(
      {.seed = search_.seed, .faults = &explorer, .pruning = search_.pruning, .states = states});
  if (options_.on_run) options_.on_run(plan, result);
  return std::move(explorer.branches);
}

void TreeWalk::take(std::vector<Fault>& plan, const Branch& branch) {
  if (!options_.go_on()) return;
  if (branch.adds_fault()) {
    plan.push_back({branch.kind, branch.actor, branch.step, branch.point, branch.choice});
  } else {
    plan[branch.ended].end = End{.moment = branch.moment};
  }
  for (const Branch& next : run(plan, branch)) {
    if (!is_new(next.key)) continue;
    if (next.adds_fault() && options_.on_further_fault) {
      options_.on_further_fault(plan, next);
    } else {
      take(plan, next);
    }
  }
  if (branch.adds_fault()) {
    plan.pop_back();
  } else {
    plan[branch.ended].end.reset();
  }
}

bool TreeWalk::is_new(StateKey key) {
  // Forgetting keeps memory to about 70 MB, and only makes the search try something twice.
  constexpr std::size_t kKeysMax = 4'000'000;
  if (seen_.size() == kKeysMax) seen_.clear();
  return key == StateKey::kUnique || seen_.insert(key).second;
}

}  // namespace idemsim
