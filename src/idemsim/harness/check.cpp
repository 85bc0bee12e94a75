#include "idemsim/harness/check.hpp"

#include <chrono>

#include <fmt/core.h>

#include "idemsim/harness/conclusion.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/harness/version.hpp"
#include "idemsim/scenarios/document.hpp"
#include "idemsim/sim/crash_note.hpp"
#include "idemsim/sim/determinism.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/parallel.hpp"

namespace idemsim {
namespace {

constexpr std::uint64_t kRunsMax = std::uint64_t{1} << 48;

void check_options(const CheckOptions& options) {
  if (options.runs && (*options.runs == 0 || *options.runs > kRunsMax)) {
    throw InputError("the number of runs must be from 1 to 2^48");
  }
  if (options.runs && options.exhaustive)
    throw InputError("an exhaustive search takes no number of runs: it runs every plan");
  if (!options.pruning.same_states && !options.exhaustive)
    throw InputError("only an exhaustive search can be unmerged");
  if (options.exhaustive > kExhaustiveMax)
    throw InputError(fmt::format("an exhaustive search goes up to {} faults", kExhaustiveMax));
  if (options.budget && *options.budget <= Duration(0))
    throw InputError("the time budget must be above 0s");
  if (options.shard && (options.shard->index < 1 || options.shard->index > options.shard->count)) {
    throw InputError("a shard is I/N, with I from 1 to N");
  }
}

class Checker {
 public:
  Checker(const Experiment& experiment, const CheckOptions& options)
      : experiment_(experiment),
        options_(options),
        search_{.make_simulator = experiment.simulators(),
                .faults = experiment.scenario.faults,
                .operations = experiment.scenario.workload.operations,
                .seed = options.seed,
                .shard = options.shard.value_or(Shard()),
                .jobs = options.jobs,
                .pruning = options.pruning,
                .interrupted = [this] { return asked_to_stop() || out_of_time(); },
                .on_progress = options.on_progress},
        result_(empty_result(experiment)) {
    result_.bounds.method =
        options.exhaustive ? Bounds::Method::kExhaustive : Bounds::Method::kRandom;
    search_.gravest = result_.bounds.properties.front();
    result_.bounds.seed = options.seed;
    result_.bounds.faults_max = options.exhaustive.value_or(0);
    result_.bounds.shard = options.shard;
  }

  CheckResult run() {
    const CrashNote crash_note;
    DeterminismCheck determinism([this]() -> Simulator& { return simulator(); }, search_);
    std::optional<Divergence> divergence =
        options_.check_determinism ? determinism.before() : std::nullopt;
    if (options_.shard)
      result_.bounds.fingerprint = mix(determinism.fingerprint(), hash_text(identity()));
    if (!divergence) {
      search();
      shrink_candidates();
      divergence = determinism.after();
    }
    if (divergence) report_nondeterminism(std::move(*divergence));
    if (result_.bounds.is_partial())
      result_.notes.emplace_back("This is one shard. Only the verdict of `merge` counts.");
    conclude(result_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool asked_to_stop() const { return is_set(options_.interrupt); }
  [[nodiscard]] bool out_of_time() const {
    if (!options_.budget) return false;
    const Duration free = options_.time_off_budget ? options_.time_off_budget() : Duration(0);
    return std::chrono::steady_clock::now() - began_ > *options_.budget + free;
  }

  // Made on first use, since a world of real processes is costly.
  Simulator& simulator() {
    if (!simulator_) simulator_ = search_.make_simulator();
    return *simulator_;
  }

  [[nodiscard]] std::string identity() const {
    return fmt::format(
        "{} {} {} {} {} {} {}", version(),
        write_scenario(experiment_.scenario).dump(-1, ' ', false, Json::error_handler_t::replace),
        raw(options_.seed), options_.runs.value_or(options_.budget ? 0 : kDefaultRuns),
        options_.exhaustive.has_value(), options_.exhaustive.value_or(0),
        options_.pruning.same_states);
  }

  void search() {
    if (options_.exhaustive) {
      result_.tally = search_exhaustively(search_, *options_.exhaustive);
      return;
    }
    const bool until_budget = options_.budget && !options_.runs;
    result_.tally =
        search_randomly(search_, until_budget ? kRunsMax : options_.runs.value_or(kDefaultRuns));
    if (until_budget && !asked_to_stop()) result_.tally.interrupted = false;
  }

  void shrink_candidates() {
    // Where a budget bought few runs, each is slow, and shrinking must not take many times as long.
    constexpr std::uint64_t kFewRuns = 200;
    const bool slow = options_.budget && result_.tally.runs < kFewRuns;
    ShrinkLimits limits = options_.shrinking;
    if (slow)
      limits.runs = std::min(limits.runs, static_cast<std::uint32_t>(12 + result_.tally.runs / 8));
    std::vector<Divergence> unrepeatable;
    for (auto& [property, found] : result_.tally.violated) {
      // One run that hit a limit takes as long as thousands that did not.
      const bool hurry = result_.tally.defect || asked_to_stop() || slow;
      found.candidates.resize(std::min(found.candidates.size(), hurry ? 1 : options_.candidates));
      for (const Candidate& candidate : found.candidates) {
        const std::optional<Plan> plan = shrink(simulator(), candidate.plan, property,
                                                search_.faults, search_.operations, limits);
        Episode episode =
            trace_episode(simulator(), plan.value_or(candidate.plan), property, experiment_);
        if (episode.breach.headline.empty()) {
          episode.breach.headline =
              fmt::format("a run violated {}, and the same run again did not", property);
          unrepeatable.push_back({episode.plan, episode.trace, episode.breach});
        } else {
          result_.candidates.push_back(
              make_violation(experiment_, property, std::move(episode), candidate.rank));
        }
      }
    }
    if (!unrepeatable.empty()) report_nondeterminism(std::move(unrepeatable.front()));
  }

  void report_nondeterminism(Divergence divergence) {
    const Rank rank{divergence.plan.faults.size(), {}};
    result_.tally.defect = true;
    result_.tally.violated[std::string(kNondeterminism)].runs = 1;
    result_.candidates.push_back(
        make_violation(experiment_, kNondeterminism, tell_divergence(std::move(divergence)), rank));
  }

  const Experiment& experiment_;
  const CheckOptions& options_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Search search_;
  CheckResult result_;
  std::unique_ptr<Simulator> simulator_;
};

}  // namespace

CheckResult check(const Experiment& experiment, const CheckOptions& options) {
  check_options(options);
  return Checker(experiment, options).run();
}

CheckResult replay_seed(const Experiment& experiment, Seed seed, CheckOptions options) {
  options.seed = seed;
  options.runs = 1;
  CheckResult result = check(experiment, options);
  result.bounds.method = Bounds::Method::kReplay;
  conclude(result);
  if (result.violations.empty()) {
    const std::unique_ptr<Simulator> simulator = experiment.simulators()();
    SwarmFaults faults(experiment.scenario.faults, seed, experiment.scenario.workload.operations);
    simulator->run({.seed = seed, .faults = &faults});
    result.passing = trace_episode(*simulator, {seed, simulator->fired()}, "", experiment);
  }
  return result;
}

}  // namespace idemsim
