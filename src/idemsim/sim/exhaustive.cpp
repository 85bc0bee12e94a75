// Shares out the tree of plans among threads and shards.
//
// Which of two plans that reach one state goes on must not depend on who gets there first. So each
// process surveys the plans of one fault alone and in order, and sorts their second faults into
// units. States are merged in the survey and within a unit, and never between units.
#include <cmath>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "idemsim/sim/plan_tree.hpp"

namespace idemsim {
namespace {

using GoOn = std::function<bool()>;

// Second faults that strike the same victim, whose plans are the ones that may meet again.
struct WorkUnit {
  std::uint64_t name;
  std::uint64_t group;
  std::vector<std::pair<std::size_t, Branch>> second_faults;  // Each after a first, by its index.
};

// As much of a survey as is kept in memory at once.
struct Batch {
  std::vector<Fault> first_faults;
  std::vector<WorkUnit> units;
  boost::unordered_flat_map<std::uint64_t, std::size_t> unit_named;
  std::size_t second_faults = 0;
  std::size_t first_root = 0;
};

class ExhaustiveSearch {
 public:
  ExhaustiveSearch(const Search& search, std::uint32_t faults_max)
      : search_(search), faults_max_(faults_max) {}

  Tally run() {
    if (faults_max_ > 0) find_roots();
    search_first_faults(search_, total_);
    if (faults_max_ < 2 || total_.stopped()) return std::move(total_);
    if (search_.pruning.same_states && states_can_be_seen()) choose_merging();
    next_group_ = 1 + roots_.size();
    for (faults_ = 2; faults_ <= faults_max_ && !total_.stopped(); ++faults_) survey();
    return std::move(total_);
  }

 private:
  void find_roots() {
    const std::unique_ptr<Simulator> simulator = search_.make_simulator();
    roots_ = TreeWalk(search_, *simulator, {.faults_max = 1, .merging = Merging::kNone}).roots();
  }

  [[nodiscard]] bool states_can_be_seen() const {
    const std::unique_ptr<Simulator> simulator = search_.make_simulator();
    TreeWalk walk(search_, *simulator, {.faults_max = 0, .merging = Merging::kSameHistory});
    walk.roots();
    return !walk.blind();
  }

  // Counts the plans that have exactly `faults` faults.
  TreeWalk::Options counting(std::size_t faults, std::uint64_t group, Simulator& simulator,
                             Tally& tally, const GoOn& go_on) const {
    const auto count = [=, this, &simulator, &tally](const std::vector<Fault>& plan,
                                                     const RunResult& result) {
      if (plan.size() == faults)
        tally.add(result, simulator, search_.seed, {group, tally.runs_by_group[group]++});
    };
    return {faults, merging_, go_on, count};
  }

  // The empty plan, and every plan of one fault.
  void search_first_faults(const Search& search, Tally& total) const {
    const auto search_root = [&](Simulator& simulator, std::uint64_t unit, Tally& tally,
                                 const GoOn& go_on) {
      const std::uint64_t group = search.shard.nth(unit);
      TreeWalk walk(search, simulator,
                    counting(group == 0 ? 0 : 1, group, simulator, tally, go_on));
      std::vector<Fault> plan;
      if (group == 0) {
        walk.roots();
      } else {
        walk.take(plan, roots_[group - 1]);
      }
    };
    const std::uint64_t units = search.shard.share_of(1 + roots_.size());
    search_in_units(search, units, search_root, total,
                    [&](std::uint64_t done) { return faults_max_ < 2 ? share(done, units) : 0; });
  }

  void choose_merging() {
    Tally of_all_shards;
    const bool is_shared = search_.shard.count > 1;
    if (is_shared && !search_.gravest.empty()) {
      Search whole = search_;
      whole.shard = {};
      whole.on_progress = nullptr;
      search_first_faults(whole, of_all_shards);
      total_.stop_like(of_all_shards);
    }
    const bool settled = (is_shared ? of_all_shards : total_).violated.contains(search_.gravest);
    total_.merging = merging_ = settled ? Merging::kSameStep : Merging::kSameHistory;
  }

  // Lists the second faults, and searches below them whenever a batch is full.
  void survey() {
    std::unique_ptr<Simulator> simulator = search_.make_simulator();
    const auto go_on = [&] {
      total_.interrupted |= search_.interrupted && search_.interrupted();
      return !total_.stopped();
    };
    std::size_t root = 0;
    const auto on_run = [&](const std::vector<Fault>&, const RunResult& result) {
      total_.stop_like({.defect = result.defect, .cut_short = result.cut_short});
    };
    const auto on_second_fault = [&](const std::vector<Fault>& plan, const Branch& branch) {
      add_to_batch(plan.front(), branch);
      if (batch_.second_faults == search_.batch_size) search_batch(root);
    };
    TreeWalk walk(search_, *simulator, {2, merging_, go_on, on_run, on_second_fault});
    std::vector<Fault> plan;
    batch_ = {};
    for (; root < roots_.size(); ++root) walk.take(plan, roots_[root]);
    // A world of real processes is costly to keep.
    simulator.reset();
    search_batch(root);
  }

  void add_to_batch(const Fault& first, const Branch& second) {
    const std::uint64_t first_name = name_of(first);
    if (batch_.first_faults.empty() || name_of(batch_.first_faults.back()) != first_name)
      batch_.first_faults.push_back(first);
    const std::uint64_t name = second.key == StateKey::kUnique ? first_name : mix(second.victim);
    const auto [named, is_new] = batch_.unit_named.emplace(name, batch_.units.size());
    if (is_new) batch_.units.push_back({name, next_group_++});
    batch_.units[named->second].second_faults.emplace_back(batch_.first_faults.size() - 1, second);
    ++batch_.second_faults;
  }

  static std::uint64_t name_of(const Fault& fault) {
    const std::uint64_t site = mix(mix(raw(fault.actor), fault.step), raw(fault.point));
    return mix(mix(mix(site, raw(fault.kind)), fault.choice), fault.end.value_or(End()).moment);
  }

  void search_batch(std::size_t roots_done) {
    Batch batch = std::exchange(batch_, {.first_root = roots_done});
    if (total_.stopped()) return;
    // By name and not by place, so that shards agree though a real service's surveys differ.
    std::erase_if(batch.units, [&](const WorkUnit& unit) {
      return unit.name % search_.shard.count != search_.shard.index - 1;
    });
    const auto search_unit = [&](Simulator& simulator, std::uint64_t index, Tally& tally,
                                 const GoOn& go_on) {
      const WorkUnit& unit = batch.units[index];
      TreeWalk walk(search_, simulator, counting(faults_, unit.group, simulator, tally, go_on));
      std::vector<Fault> plan(1);
      for (const auto& [first, second] : unit.second_faults) {
        plan.front() = batch.first_faults[first];
        walk.take(plan, second);
      }
    };
    std::vector<std::uint64_t> work_before{0};
    for (const WorkUnit& unit : batch.units)
      work_before.push_back(work_before.back() + unit.second_faults.size());
    search_in_units(search_, batch.units.size(), search_unit, total_, [&](std::uint64_t done) {
      // Plans of fewer faults than the most are too few to count.
      if (faults_ < faults_max_) return 0.0;
      return std::lerp(share(batch.first_root, roots_.size()), share(roots_done, roots_.size()),
                       share(work_before[done], work_before.back()));
    });
  }

  const Search& search_;
  std::uint32_t faults_max_;
  std::uint32_t faults_ = 1;  // Of the plans that are being counted.
  // None until the plans of one fault are over. Workers read it while `total_` is being added to.
  Merging merging_ = Merging::kNone;
  std::vector<Branch> roots_;
  Batch batch_;
  std::uint64_t next_group_ = 0;
  Tally total_;
};

}  // namespace

Tally search_exhaustively(const Search& search, std::uint32_t faults_max) {
  return ExhaustiveSearch(search, faults_max).run();
}

}  // namespace idemsim
