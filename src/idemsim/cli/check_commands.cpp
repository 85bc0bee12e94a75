// check, replay and merge, which all end in a verdict.
#include <algorithm>

#include <fmt/core.h>

#include "idemsim/cli/commands.hpp"
#include "idemsim/cli/terminal.hpp"
#include "idemsim/harness/merge.hpp"
#include "idemsim/harness/report_files.hpp"
#include "idemsim/live/confirmation/confirmation.hpp"
#include "idemsim/live/service/service_check.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/junit.hpp"
#include "idemsim/reports/result_file.hpp"
#include "idemsim/scenarios/files.hpp"

namespace idemsim {
namespace {

ExitStatus deliver(const CheckResult& result, const Arguments& arguments) {
  const ReplayCommand replay_command = replay_command_for(arguments);
  if (arguments.junit) write_file(*arguments.junit, to_junit(result, replay_command));
  print_out(arguments.json ? to_file_text(to_json(result)) : to_text(result, replay_command));
  if (result.verdict == Verdict::kHeld) return ExitStatus::kHeld;
  return result.verdict == Verdict::kViolated ? ExitStatus::kViolated : ExitStatus::kInconclusive;
}

CheckResult check_with_progress(const Invocation& invocation) {
  const auto& [arguments, catalogue] = invocation;
  Scenario base = catalogue.scenario(arguments.operands[0]);
  ProgressLine progress;
  const auto show_progress = [&](const Tally& so_far, std::uint64_t runs, double done) {
    if (!progress.due()) return;
    std::string line = counted(runs, invocation.arguments.exhaustive ? "plan" : "run");
    if (done >= 0.001) line += fmt::format(", {:.0f}%", 100 * done);
    for (const auto& [property, found] : so_far.violated)
      line += fmt::format(", {} in {}", property, with_commas(found.runs));
    progress.show(line);
  };
  const CheckOptions options{.runs = arguments.runs,
                             .seed = arguments.seed.value_or(Seed{1}),
                             .jobs = arguments.jobs,
                             .exhaustive = arguments.exhaustive,
                             .budget = arguments.budget,
                             .shard = arguments.shard,
                             .interrupt = &catch_interrupt(),
                             .on_progress = show_progress,
                             .pruning = {.same_states = !arguments.unmerged}};
  if (arguments.service) return check_service(invocation, std::move(base), options);
  return check(catalogue.experiment(std::move(base), arguments), options);
}

CheckResult replay_from_seed(const Invocation& invocation) {
  const auto& [arguments, catalogue] = invocation;
  if (arguments.operands[0].ends_with(".json"))
    throw InputError("--seed: a counterexample file has its own seed");
  if (arguments.live) throw InputError("--live replays a counterexample file, not a seed");
  Scenario base = catalogue.scenario(arguments.operands[0]);
  CheckResult result =
      arguments.service
          ? check_service(invocation, std::move(base),
                          {.runs = 1, .seed = *arguments.seed, .jobs = 1})
          : replay_seed(catalogue.experiment(std::move(base), arguments), *arguments.seed);
  save_counterexamples(result, arguments.out_or_default());
  return result;
}

CheckResult replay_strategy(const Invocation& invocation, Counterexample saved) {
  const auto& [arguments, catalogue] = invocation;
  if (saved.scenario.strategy == live::kServiceStrategy && !arguments.strategy) {
    throw InputError(printable(saved.file) + " was found in a service; add --service COMMAND");
  }
  for (const Scenario& own : catalogue.own_scenarios()) {
    if (own.name == saved.scenario.name) saved.take_code_from(own);
  }
  const Experiment experiment = catalogue.experiment(saved.scenario, arguments);
  CheckResult result = replay(experiment, saved);
  if (!arguments.live) return result;
  result.live = live::run_on_real_servers(experiment, saved.plan);
  if (!result.live->difference.empty()) {
    result.verdict = Verdict::kInconclusive;
    result.doubts.emplace_back("The real servers did not do what the models did.");
  }
  return result;
}

CheckResult replay_from_file(const Invocation& invocation) {
  const auto& [arguments, catalogue] = invocation;
  const std::string& file = arguments.operands[0];
  const auto is_named = [&](const Scenario& each) { return same_name(each.name, file); };
  if (file.ends_with(".toml") || (file.find_first_of("./") == std::string::npos &&
                                  std::ranges::any_of(catalogue.scenarios(), is_named))) {
    throw InputError(
        fmt::format("{} is a scenario; replay one of its runs with --seed N", quoted_text(file)));
  }
  if (arguments.faults) throw InputError("--faults: a counterexample file lists its own faults");
  if (arguments.runs) throw InputError("--runs: a counterexample file is one run");
  const Counterexample saved = load_counterexample(file);
  CheckResult result =
      arguments.service ? replay_service(invocation, saved) : replay_strategy(invocation, saved);
  // With other flags or another outcome, the file given no longer describes what was found.
  const bool changed = arguments.strategy || arguments.effect || !arguments.settings.empty() ||
                       result.find(saved.property) == nullptr;
  if (changed)
    save_counterexamples(result, std::filesystem::path(arguments.out_or_default()) / "replayed");
  return result;
}

}  // namespace

ReplayCommand replay_command_for(const Arguments& arguments) {
  return [&](const Violation& violation) {
    const std::string service =
        arguments.service ? " --service " + shell_word(*arguments.service) : "";
    return fmt::format("{} replay {}{}", shell_word(arguments.program), shell_word(violation.file),
                       service);
  };
}

ExitStatus run_check(const Invocation& invocation) {
  CheckResult result = check_with_progress(invocation);
  save_counterexamples(result, invocation.arguments.out_or_default());
  return deliver(result, invocation.arguments);
}

ExitStatus run_replay(const Invocation& invocation) {
  CheckResult result =
      invocation.arguments.seed ? replay_from_seed(invocation) : replay_from_file(invocation);
  if (const std::optional<std::string>& out = invocation.arguments.out)
    save_diagrams(result, *out, replay_command_for(invocation.arguments));
  return deliver(result, invocation.arguments);
}

ExitStatus run_merge(const Invocation& invocation) {
  CheckResult result = merge(invocation.arguments.operands);
  save_counterexamples(result, invocation.arguments.out_or_default());
  return deliver(result, invocation.arguments);
}

}  // namespace idemsim
