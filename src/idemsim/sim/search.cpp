#include "idemsim/sim/search.hpp"

#include <algorithm>
#include <mutex>

#include "idemsim/sim/parallel.hpp"

namespace idemsim {
namespace {

// One unit can take minutes, so its runs are shown before its tally is added.
class SearchProgress {
 public:
  static constexpr std::uint64_t kRunsPerTick = 2048;

  SearchProgress(const Search& search, Tally& total,
                 const std::function<double(std::uint64_t)>& done_after)
      : search_(search), total_(total), done_after_(done_after) {}

  void tick() {
    const std::lock_guard lock(mutex_);
    ++ticks_;
    show();
  }

  // Gives whether the search goes on.
  bool add_unit(const Tally& part, std::uint64_t its_ticks) {
    const std::lock_guard lock(mutex_);
    total_ += part;
    ticks_ -= its_ticks;
    ++units_;
    show();
    return !total_.stopped();
  }

 private:
  void show() const {
    if (search_.on_progress)
      search_.on_progress(total_, total_.runs + ticks_ * kRunsPerTick, done_after_(units_));
  }

  const Search& search_;
  Tally& total_;
  const std::function<double(std::uint64_t)>& done_after_;
  std::mutex mutex_;
  std::uint64_t ticks_ = 0;  // Of the units that have not been added.
  std::uint64_t units_ = 0;
};

}  // namespace

std::uint64_t runs_per_unit(std::uint64_t runs, std::uint32_t operations, std::uint32_t jobs) {
  const std::uint64_t by_size = 1024 / operations;
  const std::uint64_t by_share = runs / jobs_or_all_cores(jobs) / 32;
  return std::max<std::uint64_t>(1, std::min(by_size, by_share));
}

void search_in_units(const Search& search, std::uint64_t units, const UnitSearch& search_unit,
                     Tally& total, const std::function<double(std::uint64_t)>& done_after) {
  SearchProgress progress(search, total, done_after);
  run_in_order(units, search.jobs, [&]() -> Worker {
    return [&, simulator = std::shared_ptr(search.make_simulator())](
               std::uint64_t unit, const std::atomic<bool>& abandoned) -> Commit {
      Tally part;
      std::uint64_t ticks = 0;
      search_unit(*simulator, unit, part, [&] {
        for (; ticks < part.runs / SearchProgress::kRunsPerTick; ++ticks) progress.tick();
        if (!part.stopped())
          part.interrupted = abandoned || (search.interrupted && search.interrupted());
        return !part.stopped();
      });
      return [&, ticks, part = std::move(part)] { return progress.add_unit(part, ticks); };
    };
  });
}

Tally search_randomly(const Search& search, std::uint64_t runs) {
  const std::uint64_t own_runs = search.shard.share_of(runs);
  const std::uint64_t size = runs_per_unit(own_runs, search.operations, search.jobs);
  const auto search_unit = [&](Simulator& simulator, std::uint64_t unit, Tally& tally,
                               const std::function<bool()>& go_on) {
    const std::uint64_t end = std::min(own_runs, (unit + 1) * size);
    for (std::uint64_t own = unit * size; own < end && go_on(); ++own) {
      const std::uint64_t index = search.shard.nth(own);
      const Seed seed{raw(search.seed) + index};
      SwarmFaults faults(search.faults, seed, search.operations);
      tally.add(simulator.run({.seed = seed, .faults = &faults}), simulator, seed, {0, index});
    }
  };
  Tally total;
  const std::uint64_t units = (own_runs + size - 1) / size;
  search_in_units(search, units, search_unit, total,
                  [&](std::uint64_t done) { return share(done, units); });
  return total;
}

}  // namespace idemsim
