#include "idemsim/sim/search.hpp"

#include <algorithm>
#include <cmath>

#include "idemsim/sim/parallel.hpp"

namespace idemsim {

std::uint64_t runs_per_unit(std::uint64_t runs, std::uint32_t operations, std::uint32_t jobs) {
  const std::uint64_t by_size = 1024 / operations;
  const std::uint64_t by_share = runs / jobs_or_all_cores(jobs) / 32;
  return std::max<std::uint64_t>(1, std::min(by_size, by_share));
}

void search_in_units(const Search& search, std::uint64_t units, const UnitSearch& search_unit,
                     Tally& total, Stretch stretch) {
  run_in_order(units, search.jobs, [&]() -> Worker {
    return [&, simulator = std::shared_ptr(search.make_simulator())](
               std::uint64_t unit, const std::atomic<bool>& abandoned) -> Commit {
      Tally part;
      search_unit(*simulator, unit, part, [&] {
        if (!part.stopped())
          part.interrupted = abandoned || (search.interrupted && search.interrupted());
        return !part.stopped();
      });
      return [&, unit, part = std::move(part)] {
        total += part;
        const double share = static_cast<double>(unit + 1) / static_cast<double>(units);
        if (search.on_progress)
          search.on_progress(total, std::lerp(stretch.from, stretch.to, share));
        return !total.stopped();
      };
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
  search_in_units(search, (own_runs + size - 1) / size, search_unit, total);
  return total;
}

}  // namespace idemsim
