#include "idemsim/harness/compare_cells.hpp"

#include <algorithm>

#include "idemsim/harness/check.hpp"
#include "idemsim/harness/measure.hpp"
#include "idemsim/reports/typesetting.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"
#include "idemsim/sim/parallel.hpp"

namespace idemsim {
namespace {

// Enough to tell whether a fault has a site, and whether the cell fails at once.
constexpr std::uint64_t kProbeRuns = 200;
constexpr std::uint64_t kCellRuns = 2'000;

// A strategy that is stuck can poll for a whole virtual hour, in runs a thousand times the usual
// length. A few runs tell, and the budget is then cut to what a usual one would cost.
constexpr std::uint64_t kPilotRuns = 4;

std::uint64_t affordable(std::uint64_t runs, std::uint64_t pilot_messages,
                         const Scenario& scenario) {
  const std::uint64_t usual_max = kPilotRuns * 1'000 * scenario.workload.operations;
  return std::min(runs, std::max(kPilotRuns, runs / (1 + pilot_messages / usual_max)));
}

// Whether a search with these faults could have drawn the plan.
bool allows(const FaultSpecs& specs, const Plan& plan) {
  return std::ranges::all_of(plan.faults, [&](const Fault& fault) {
    const FaultSpec& spec = specs[fault.kind];
    if (!spec.on || !fault.end) return spec.on;
    return spec.duration ? fault.end->after == *spec.duration : fault.end->after <= spec.max;
  });
}

std::shared_ptr<Case> make_case(const CheckResult& result, Violation violation) {
  Diagram diagram = make_diagram(violation.episode, violation.property, result);
  violation.episode.trace = {};
  return std::make_shared<Case>(Case{result.scenario, result.strategy, result.effect,
                                     std::move(violation), std::move(diagram)});
}

// Searches in stages, each for the properties that are not yet known to fail.
class CellSearch {
 public:
  CellSearch(Scenario scenario, const Strategy& strategy, const CompareOptions& options)
      : experiment_(std::move(scenario), strategy),
        properties_(experiment_.checked_properties()),
        options_(options),
        pilot_(search_randomly({.make_simulator = experiment_.simulators(),
                                .faults = experiment_.scenario.faults,
                                .operations = experiment_.scenario.workload.operations,
                                .seed = options.seed,
                                .jobs = 1,
                                .interrupted = [&] { return is_set(options.interrupt); }},
                               kPilotRuns)) {}

  // Another cell's counterexample is this one's too, if this one allows its faults.
  void adopt(const Cases& known) {
    for (const std::shared_ptr<Case>& found : known) {
      if (!cell_.violates(found->violation.property) &&
          allows(experiment_.scenario.faults, found->violation.episode.plan))
        cell_.cases.push_back(found);
    }
  }

  // `kind` is the fault that the cell is about, if any.
  void search(std::optional<FaultKind> kind) {
    const std::uint64_t runs = runs_for(experiment_.scenario, options_);
    extend_to(std::min(kProbeRuns, runs));
    if (kind && cell_.runs == kProbeRuns && !sites_.has(*kind) && !stopped_) {
      without_site_ = kind;
      return;
    }
    extend_to(cell_.cases.empty() ? runs : runs / 4);
  }

  // One that keeps the gravest property, or all the others, may be recommended or be a trade.
  void search_fully() {
    if (cell_.cases.size() > 1 && !properties_.empty() && cell_.violates(properties_.front()))
      return search(std::nullopt);
    extend_to(std::max(kDefaultRuns, options_.runs.value_or(0)), true);
  }

  [[nodiscard]] const Cases& cases() const { return cell_.cases; }

  Cell finish() {
    using enum Cell::State;
    // Another search may have met a site that the probe did not.
    const auto strikes = [&](const std::shared_ptr<Case>& found) {
      return std::ranges::count(found->violation.episode.plan.faults, *without_site_,
                                &Fault::kind) > 0;
    };
    if (without_site_ && std::ranges::none_of(cell_.cases, strikes))
      return {.state = kNoSite, .runs = cell_.runs};
    // A defect is no listed property, and comes last.
    std::ranges::sort(cell_.cases, {}, [&](const std::shared_ptr<Case>& found) {
      const std::string_view property = found->violation.property;
      return std::pair(std::ranges::find(properties_, property), property);
    });
    cell_.state = !cell_.cases.empty() ? kViolated : cell_.reason.empty() ? kHeld : kInconclusive;
    if (cell_.state == kViolated && !stopped_) cell_.reason.clear();
    return std::move(cell_);
  }

 private:
  void extend_to(std::uint64_t runs, bool check_determinism = false) {
    // Only a cell that fails anyway may be cut short.
    if (!cell_.cases.empty() || !pilot_.violated.empty())
      runs = affordable(runs, pilot_.messages, experiment_.scenario);
    std::vector<std::string> open = properties_;
    std::erase_if(open, [&](const std::string& property) { return cell_.violates(property); });
    if (stopped_ || runs <= cell_.runs || (open.empty() && !cell_.cases.empty())) return;
    if (open != properties_) experiment_.scenario.check = std::move(open);
    CheckResult result = check(experiment_, {.runs = runs - cell_.runs,
                                             .seed = Seed{raw(options_.seed) + cell_.runs},
                                             .jobs = options_.jobs,
                                             .interrupt = options_.interrupt,
                                             .check_determinism = check_determinism,
                                             .candidates = 1,
                                             .shrinking = {.messages = 500'000}});
    cell_.runs += result.tally.runs;
    cell_.reason = joined(result.doubts, " ");
    stopped_ = result.tally.stopped();
    sites_ = sites_ | result.tally.exercised.kinds_with_sites;
    for (Violation& violation : result.violations) {
      if (!cell_.violates(violation.property))
        cell_.cases.push_back(make_case(result, std::move(violation)));
    }
  }

  Experiment experiment_;
  std::vector<std::string> properties_;
  const CompareOptions& options_;
  Tally pilot_;
  Cell cell_;
  FaultKinds sites_;
  bool stopped_ = false;
  std::optional<FaultKind> without_site_;
};

Cell refusal(const InputError& error) {
  return {.state = Cell::State::kRefused, .reason = error.what()};
}

}  // namespace

std::uint64_t runs_for(const Scenario& scenario, const CompareOptions& options) {
  // Only large runs are made fewer: they take longer, but are no likelier to fail.
  constexpr std::uint32_t kLarge = 16;
  const std::uint64_t by_size = kCellRuns * kLarge / std::max(scenario.workload.operations, kLarge);
  return options.runs.value_or(std::max(by_size, kProbeRuns));
}

std::vector<FaultKind> fault_columns(const Scenario& scenario) {
  return (scenario.faults.enabled() | FaultKinds{FaultKind::kDrop}).list();
}

std::vector<Cell> search_by_fault(const Scenario& scenario, const Strategy& strategy,
                                  const CompareOptions& options) try {
  // One fault alone need not reach the scenario's conditions.
  Scenario unconditional = scenario;
  std::erase_if(unconditional.properties, [&](const Property& own) {
    if (own.kind == Property::Kind::kAlways) return false;
    std::erase_if(unconditional.check,
                  [&](const std::string& name) { return same_name(name, own.name); });
    return true;
  });
  const std::vector<FaultKind> kinds = fault_columns(scenario);
  std::vector<CellSearch> searches;
  searches.reserve(kinds.size() + 1);
  Cases known;
  for (std::size_t i = 0; i <= kinds.size(); ++i) {
    const bool together = i == kinds.size();
    CellSearch& cell = searches.emplace_back(
        together ? scenario : under(unconditional, strategy, {kinds[i]}), strategy, options);
    cell.adopt(known);
    together ? cell.search_fully() : cell.search(kinds[i]);
    known.insert(known.end(), cell.cases().begin(), cell.cases().end());
  }
  std::vector<Cell> cells;
  for (CellSearch& cell : searches) {
    // What a later search found, an earlier one may have missed.
    cell.adopt(known);
    cells.push_back(cell.finish());
  }
  return cells;
} catch (const InputError& error) {
  return {fault_columns(scenario).size() + 1, refusal(error)};
}

Cell search_scenario(const Scenario& scenario, const Strategy& strategy,
                     const CompareOptions& options) try {
  CellSearch cell(scenario, strategy, options);
  cell.search(std::nullopt);
  return cell.finish();
} catch (const InputError& error) {
  return refusal(error);
}

std::optional<Cost> measure_cost(const Scenario& scenario, const Strategy& strategy,
                                 const CompareOptions& options) try {
  constexpr std::uint64_t kLoadRuns = 5;
  Scenario loaded = scenario;
  loaded.with_faults({});
  loaded.callers.count = kLoadCallers;
  loaded.workload.operations = 12 * kLoadCallers;
  loaded.workload.think = {};
  const auto measure_for = [&](const Scenario& each, std::uint64_t runs) {
    return measure(
        {each, strategy},
        {.runs = runs, .seed = options.seed, .jobs = options.jobs, .interrupt = options.interrupt});
  };
  const std::uint64_t pilot_messages = measure_for(scenario, kPilotRuns).messages;
  return Cost{
      measure_for(scenario, affordable(2 * runs_for(scenario, options), pilot_messages, scenario)),
      measure_for(loaded, kLoadRuns)};
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace idemsim
