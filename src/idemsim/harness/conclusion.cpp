#include "idemsim/harness/conclusion.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include <fmt/core.h>

#include "idemsim/harness/counterexample.hpp"
#include "idemsim/reports/story.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::uint32_t operations_in(const Plan& plan, const Experiment& experiment) {
  return plan.operations.empty() ? experiment.scenario.workload.operations
                                 : static_cast<std::uint32_t>(plan.operations.size());
}

auto size_of(const Violation& violation) {
  Duration held{};
  for (const Fault& fault : violation.episode.plan.faults) held += fault.end.value_or(End()).after;
  // Only a fault that is much longer is worth a longer story.
  const auto scale = std::bit_width(static_cast<std::uint64_t>(held / std::chrono::seconds(20)));
  return std::tuple(violation.episode.plan.faults.size(), violation.operations, scale,
                    std::ranges::count(violation.episode.story, '\n'), violation.rank.position);
}

void choose_violations(CheckResult& result) {
  result.violations.clear();
  for (const auto& [property, counts] : result.tally.violated) {
    std::vector<const Violation*> own;
    for (const Violation& candidate : result.candidates) {
      if (candidate.property == property) own.push_back(&candidate);
    }
    if (own.empty()) continue;
    // Of all the shards' candidates, only those that one process would have shrunk.
    std::ranges::sort(own, {}, [&](const Violation* each) {
      return std::pair(each->rank, each - result.candidates.data());
    });
    own.resize(std::min(own.size(), PropertyTally::kCandidatesMax));
    Violation& chosen = result.violations.emplace_back(
        *std::ranges::min(own, {}, [](const Violation* each) { return size_of(*each); }));
    chosen.runs_to_find = result.tally.runs_until(counts.first);
    chosen.violating_runs = counts.runs;
  }
  // A defect of the strategy's code is no listed property, and comes first.
  const std::vector<std::string>& order = result.bounds.properties;
  std::ranges::sort(result.violations, {}, [&](const Violation& violation) {
    const auto found = std::ranges::find(order, violation.property);
    return std::pair(found == order.end() ? -1 : found - order.begin(), violation.property);
  });
}

std::vector<std::string> doubts_about(const CheckResult& result) {
  const Tally& tally = result.tally;
  std::vector<std::string> doubts;
  if (tally.interrupted) doubts.emplace_back("The search was stopped before its end.");
  if (tally.defect)
    doubts.emplace_back("The search stopped at this defect of the strategy's code.");
  if (tally.cut_short)
    doubts.emplace_back(
        "A run reached the limit on events before it settled, and the search stopped there.");
  for (const auto& [property, counts] : tally.violated) {
    if (result.find(property) != nullptr) continue;
    doubts.push_back(
        fmt::format("Not confirmed: {} was seen in {}, and did not repeat when replayed.", property,
                    counted(counts.runs, "run")));
  }
  // One run, or one shard's share, need not exercise anything.
  if (result.bounds.method == Bounds::Method::kReplay || result.bounds.is_partial() ||
      tally.stopped())
    return doubts;
  if (tally.exercised.completed_operations == 0 && result.violations.empty()) {
    doubts.emplace_back("No operation ever had both an effect and a final response.");
  } else if (tally.exercised.repeated_requests == 0 && result.violations.empty()) {
    const bool can_repeat =
        !(result.bounds.faults & FaultKinds{FaultKind::kDrop, FaultKind::kDuplicate}).empty();
    const bool exhaustive = result.bounds.method == Bounds::Method::kExhaustive;
    const std::string_view more = exhaustive ? "Allow more faults" : "Search for longer";
    doubts.push_back(
        fmt::format("No request was ever repeated, so idempotency was not put to the test. {}.",
                    can_repeat ? more : "Turn on drop or duplicate"));
  }
  for (const std::string& condition : result.bounds.conditions) {
    if (tally.reached.contains(condition) || tally.violated.contains(condition)) continue;
    doubts.push_back(
        result.bounds.checks(condition)
            ? fmt::format("The query of {} never gave a row. To say that there must be none, "
                          "select count(*) = 0.",
                          quoted_text(condition))
            : fmt::format("No run reached {}.", quoted_text(condition)));
  }
  return doubts;
}

}  // namespace

CheckResult empty_result(const Experiment& experiment) {
  const Scenario& scenario = experiment.scenario;
  CheckResult result{.scenario = scenario.name,
                     .strategy = experiment.strategy.name,
                     .effect = experiment.effect.name,
                     .bounds = {.faults = scenario.faults.enabled(),
                                .operations = scenario.workload.operations,
                                .properties = experiment.checked_properties(),
                                .has_database = !experiment.backends.server}};
  for (const Property& property : scenario.properties) {
    if (property.kind == Property::Kind::kSometimes || experiment.checks(property.name))
      result.bounds.conditions.push_back(property.name);
  }
  return result;
}

Trace trace_for(const Plan& plan, const Experiment& experiment) {
  // Each step dumps the stores, which hold a row or a key for each operation.
  constexpr std::uint64_t kDumpedEntriesMax = 10'000;
  const bool seeded =
      !experiment.strategy.row_per_order.empty() || !experiment.effect.row_per_order.empty();
  const std::uint64_t running = operations_in(plan, experiment);
  return {.with_state = running * (seeded ? experiment.scenario.workload.operations : running) <=
                        kDumpedEntriesMax};
}

Episode tell(Plan plan, Trace trace, Breach breach) {
  Episode episode{std::move(plan), std::move(breach), std::move(trace)};
  if (!episode.breach.headline.empty())
    episode.explanation = explain(episode.trace, episode.breach);
  episode.story = tell_story(episode.trace, episode.breach);
  return episode;
}

Episode trace_episode(Simulator& simulator, const Plan& plan, std::string_view property,
                      const Experiment& experiment) {
  Trace trace = trace_for(plan, experiment);
  const Finding* finding = simulator.replay(plan, &trace).find(property);
  return tell(plan, std::move(trace), finding != nullptr ? finding->first : Breach());
}

Episode tell_divergence(Divergence divergence) {
  Episode episode =
      tell(std::move(divergence.plan), std::move(divergence.trace), std::move(divergence.breach));
  episode.explanation = episode.breach.headline +
                        ". The usual causes are a static or captured variable, a real clock, a "
                        "generator of its own, or an address.";
  return episode;
}

Violation make_violation(const Experiment& experiment, std::string_view property, Episode episode,
                         Rank rank) {
  const std::uint32_t operations = operations_in(episode.plan, experiment);
  std::string counterexample = write_counterexample(experiment, property, episode);
  return {.property = std::string(property),
          .episode = std::move(episode),
          .rank = rank,
          .operations = operations,
          .counterexample = std::move(counterexample)};
}

void conclude(CheckResult& result) {
  choose_violations(result);
  result.doubts = doubts_about(result);
  result.verdict = !result.violations.empty() ? Verdict::kViolated
                   : result.doubts.empty()    ? Verdict::kHeld
                                              : Verdict::kInconclusive;
}

}  // namespace idemsim
