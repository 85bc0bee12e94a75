// What check, replay and merge conclude. Reports turn these into text and run nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/search.hpp"

namespace idemsim {

enum class Verdict : std::uint8_t { kHeld, kViolated, kInconclusive };

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"held", "violated", "inconclusive"};
  return kNames[raw(verdict)];
}

// One run, told.
struct Episode {
  Plan plan;
  Breach breach;  // Empty if nothing was violated.
  Trace trace;    // Empty in the result of a merge.
  std::string explanation;
  std::string story;
};

struct Violation {
  std::string property;
  Episode episode;
  Rank rank;  // Of the run that it was shrunk from.
  std::uint32_t operations = 0;
  std::uint64_t runs_to_find = 1;
  std::uint64_t violating_runs = 1;
  std::string counterexample;  // The contents of its file.
  std::string file;            // Once it has been saved.
};

// What was searched.
struct Bounds {
  enum class Method : std::uint8_t { kRandom, kExhaustive, kReplay };

  Method method = Method::kRandom;
  Seed seed{};
  std::uint32_t faults_max = 0;  // Of an exhaustive search.
  std::optional<Shard> shard;
  FaultKinds faults;
  std::uint32_t operations = 0;
  std::vector<std::string> properties;
  bool has_database = true;             // A real service has only Redis and the gateway.
  std::vector<std::string> conditions;  // The scenario's own, which some run must bear out.
  std::uint64_t fingerprint = 0;        // Equal for the shards of one search.

  [[nodiscard]] bool is_partial() const { return shard && shard->count > 1; }
  [[nodiscard]] bool checks(std::string_view property) const {
    return std::ranges::find(properties, property) != properties.end();
  }
};

// A replayed plan, on real Redis and PostgreSQL servers.
struct LiveOutcome {
  std::vector<std::string> violated;
  std::map<std::string, std::size_t> rows;  // By table, as the real database counts them.
  std::string difference;                   // From the simulated run. Empty if there is none.
};

struct CheckResult {
  Verdict verdict = Verdict::kInconclusive;
  std::string scenario;
  std::string strategy;
  std::string effect;
  Bounds bounds;
  Tally tally;
  std::vector<Violation> violations;  // The smallest of each violated property, the gravest first.
  std::vector<Violation> candidates;  // All that were shrunk, which is what a merge chooses from.
  std::vector<std::string> doubts;    // Why the verdict cannot be `held`.
  std::vector<std::string> notes;
  std::optional<Episode> passing;  // A replayed run that violates nothing.

  std::optional<LiveOutcome> live;

  // If so, the properties that were not violated are not proved either.
  [[nodiscard]] bool was_thinned() const { return tally.merging == Merging::kSameStep; }
  [[nodiscard]] const Violation* find(std::string_view property) const {
    for (const Violation& violation : violations) {
      if (violation.property == property) return &violation;
    }
    return nullptr;
  }
};

}  // namespace idemsim
