#include <algorithm>

#include <fmt/core.h>

#include "idemsim/harness/conclusion.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/sim/crash_note.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// A property that is not judged would seem to have been fixed.
void check_replayable(const Experiment& experiment, const Counterexample& counterexample) {
  const std::string& property = counterexample.property;
  if (!experiment.can_report(property)) {
    throw InputError(
        fmt::format("{}: its property {} is not checked here. Either --property leaves it out, or "
                    "it is written in C++ and replays only in the program that has it",
                    printable(counterexample.file), quoted_text(property)));
  }
  if (counterexample.effect_is_code && !experiment.scenario.effect_code) {
    throw InputError(printable(counterexample.file) +
                     ": its effect is written in C++, and replays only in the program that has it");
  }
}

std::vector<std::string> lost_sites(const Counterexample& counterexample,
                                    const std::vector<Fault>& fired) {
  std::vector<std::string> lost;
  for (std::size_t i = 0; i < counterexample.plan.faults.size(); ++i) {
    const Fault& fault = counterexample.plan.faults[i];
    const auto is_same = [&](const Fault& other) {
      return other.kind == fault.kind && other.actor == fault.actor && other.step == fault.step &&
             other.point == fault.point;
    };
    if (std::ranges::any_of(fired, is_same)) continue;
    const std::string was =
        i < counterexample.fault_descriptions.size() ? counterexample.fault_descriptions[i] : "";
    lost.push_back(fmt::format("Fault {} ({}) has lost its site, step {} of {}.{}", i + 1,
                               name_of(fault.kind), fault.step, fault.actor_path,
                               was.empty() ? "" : " It was: " + was + "."));
  }
  return lost;
}

}  // namespace

CheckResult replay(const Experiment& experiment, const Counterexample& counterexample) {
  check_replayable(experiment, counterexample);
  const CrashNote crash_note;
  const std::unique_ptr<Simulator> simulator = experiment.simulators()();
  Trace trace = trace_for(counterexample.plan, experiment);
  RunResult run = simulator->replay(counterexample.plan, &trace);
  const Plan plan{counterexample.plan.seed, simulator->fired(), counterexample.plan.operations};
  if (counterexample.property == kNondeterminism) {
    Trace again = trace_for(plan, experiment);
    simulator->replay(counterexample.plan, &again);
    if (std::optional<Breach> breach = first_difference(trace, again))
      run.findings.push_back({kNondeterminism, *breach, 1});
    trace = std::move(again);
  }
  const bool still_fails = run.find(counterexample.property) != nullptr;
  if (still_fails)
    std::erase_if(run.findings, [&](const Finding& finding) {
      return finding.property != counterexample.property;
    });

  CheckResult result = empty_result(experiment);
  result.bounds.method = Bounds::Method::kReplay;
  result.bounds.seed = plan.seed;
  // The other findings were left out, so nothing may call their properties held.
  if (still_fails) result.bounds.properties = {counterexample.property};
  run.defect = false;
  result.tally.add(run, *simulator, plan.seed, {});
  for (const Finding& finding : run.findings) {
    Episode episode = finding.property == kNondeterminism
                          ? tell_divergence({plan, trace, finding.first})
                          : tell(plan, trace, finding.first);
    result.candidates.push_back(
        make_violation(experiment, finding.property, std::move(episode), {plan.faults.size(), {}}));
  }
  conclude(result);
  for (Violation& violation : result.violations) violation.file = counterexample.file;
  const std::vector<std::string> lost = lost_sites(counterexample, plan.faults);
  if (still_fails) {
    result.notes = lost;
    return result;
  }
  if (lost.empty())
    result.notes.push_back(
        fmt::format("This counterexample of {} no longer fails. Run check to search again.",
                    counterexample.property));
  result.doubts.insert(result.doubts.end(), lost.begin(), lost.end());
  if (result.violations.empty()) {
    result.passing = tell(plan, std::move(trace), {});
    if (!lost.empty()) result.verdict = Verdict::kInconclusive;
  }
  return result;
}

}  // namespace idemsim
