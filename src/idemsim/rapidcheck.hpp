// RapidCheck generators of scenarios, so that a property ranges over configurations as well as
// schedules. RapidCheck shrinks the configuration, and verify() the schedule. Link RapidCheck too.
//
//   rc::check([] { RC_ASSERT(verify(*gen::scenarios(scenario("payment")), mine, {.runs = 200}));
//   });
#pragma once

#include <cstdint>
#include <ostream>
#include <tuple>
#include <vector>

#include <rapidcheck.h>

#include "idemsim/idemsim.hpp"

namespace idemsim::gen {

// Both ends are included. Values shrink towards `min`.
template <class T>
struct Range {
  T min;
  T max;
};

struct Ranges {
  Range<std::uint32_t> servers{1, 5};
  Range<std::uint32_t> callers{1, 4};
  Range<std::uint32_t> operations{1, 4};
  Range<std::uint32_t> attempts{1, 6};
  Range<Duration> timeout{std::chrono::milliseconds(500), std::chrono::seconds(10)};
  // For a strategy that declares a setting named "lease".
  Range<Duration> lease{std::chrono::seconds(1), std::chrono::seconds(90)};
};

inline rc::Gen<std::uint32_t> counts(Range<std::uint32_t> range) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(range.min, range.max + 1));
}

inline rc::Gen<Duration> durations(Range<Duration> range) {
  return rc::gen::map(
      rc::gen::resize(rc::kNominalSize, rc::gen::inRange(range.min.count(), range.max.count() + 1)),
      [](Duration::rep count) { return Duration(count); });
}

// Subsets of `kinds`, which shrink towards fewer.
inline rc::Gen<FaultKinds> fault_mixes(FaultKinds kinds) {
  const std::vector<FaultKind> list = kinds.list();
  return rc::gen::map(
      rc::gen::container<std::vector<bool>>(list.size(), rc::gen::arbitrary<bool>()),
      [list](const std::vector<bool>& chosen) {
        FaultKinds mix;
        for (std::size_t i = 0; i < list.size(); ++i) {
          if (chosen[i]) mix.add(list[i]);
        }
        return mix;
      });
}

// Variations of `base`, with a mix of its faults. Its drop and duplicate stay on, since a check in
// which no request is repeated is inconclusive.
inline rc::Gen<Scenario> scenarios(const Scenario& base, const Ranges& ranges = {}) {
  const FaultKinds repeating =
      base.faults.enabled() & FaultKinds{FaultKind::kDrop, FaultKind::kDuplicate};
  return rc::gen::apply(
      [base, repeating](FaultKinds faults, std::uint32_t operations, std::uint32_t servers,
                        std::uint32_t callers, std::uint32_t attempts, Duration timeout,
                        Duration lease) {
        Scenario varied = base;
        varied.workload.operations = operations;
        varied.cluster.servers = servers;
        varied.callers.count = callers;
        varied.callers.attempts = attempts;
        varied.callers.timeout = timeout;
        // As a file's setting for no strategy in particular, it is dropped where it is not
        // declared.
        varied.set("strategy.lease", to_text(lease)).strategy.clear();
        varied.strategy_settings.back().from_file = true;
        return varied.with_faults(faults | repeating);
      },
      fault_mixes(base.faults.enabled() - repeating), counts(ranges.operations),
      counts(ranges.servers), counts(ranges.callers), counts(ranges.attempts),
      durations(ranges.timeout), durations(ranges.lease));
}

}  // namespace idemsim::gen

namespace idemsim {

// How RapidCheck prints a counterexample: as flags for the command line.
inline void showValue(const Scenario& value, std::ostream& stream) {
  stream << value.name << " --faults '" << to_text(value.faults.enabled()) << "'"
         << " --set workload.operations=" << value.workload.operations
         << " --set cluster.servers=" << value.cluster.servers
         << " --set callers.count=" << value.callers.count
         << " --set callers.attempts=" << value.callers.attempts_or_default()
         << " --set callers.timeout=" << to_text(value.callers.timeout_or_default());
  for (const SettingOverride& setting : value.strategy_settings) {
    stream << " --set strategy." << setting.name << "=" << setting.value;
  }
}

}  // namespace idemsim
