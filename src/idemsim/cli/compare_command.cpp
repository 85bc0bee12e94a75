#include <algorithm>

#include <fmt/core.h>

#include "idemsim/cli/commands.hpp"
#include "idemsim/cli/terminal.hpp"
#include "idemsim/harness/compare.hpp"
#include "idemsim/harness/report_files.hpp"
#include "idemsim/harness/sweep.hpp"
#include "idemsim/reports/comparison_report.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/scenarios/fields.hpp"

namespace idemsim {
namespace {

std::vector<std::string> distinct_names(const std::string& flag, const std::string& list) {
  std::vector<std::string> names = split_list(list);
  if (names.empty()) throw InputError(flag + ": the list is empty");
  for (const std::string& name : names) {
    const auto is_same = [&](const std::string& other) { return same_name(name, other); };
    if (std::ranges::count_if(names, is_same) > 1)
      throw InputError(fmt::format("{}: {} is given twice", flag, quoted_text(name)));
  }
  return names;
}

std::vector<Strategy> chosen_strategies(const Invocation& invocation) {
  const auto names_one = [](const std::string& setting) {
    return same_name(setting.substr(0, setting.find('=')), "strategy.name");
  };
  if (std::ranges::any_of(invocation.arguments.settings, names_one))
    throw InputError("--set: choose the strategies of compare with --strategy");
  if (!invocation.arguments.strategy) return invocation.catalogue.strategies();
  std::vector<Strategy> strategies;
  for (const std::string& name : distinct_names("--strategy", *invocation.arguments.strategy))
    at_place("--strategy", [&] { strategies.push_back(invocation.catalogue.strategy(name)); });
  return strategies;
}

// With no scenario named: payment with each kind of effect, every scenario, and the two sweeps that
// most designs have to settle.
Contest default_contest(const Catalogue& catalogue) {
  const auto own_sweep = [&](std::string_view name, const std::vector<std::string>& axes) {
    return SweepRequest{catalogue.scenario(name), parse_axes(axes), true};
  };
  return {.studied = {catalogue.scenario("payment")},
          .effects = {"sql-insert", "gateway-keyed", "gateway"},
          .scenarios = catalogue.scenarios(),
          .sweeps = {own_sweep("gc-pause",
                               {"strategy.lease=1s,5s,30s,2m,10m", "faults.pause.max=10s,1m,5m"}),
                     own_sweep("late-retry", {"strategy.retention=1h,1d,7d,30d,90d",
                                              "faults.duplicate.max=6h,5d,45d"})}};
}

Contest contest_of(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Contest contest = arguments.operands.empty() ? default_contest(invocation.catalogue) : Contest();
  for (const std::string& operand : arguments.operands)
    contest.scenarios.push_back(
        contest.studied.emplace_back(invocation.catalogue.scenario(operand)));
  contest.strategies = chosen_strategies(invocation);
  contest.known = invocation.catalogue.strategies();
  if (arguments.effect) contest.effects = distinct_names("--effect", *arguments.effect);
  if (!arguments.sweeps.empty()) {
    contest.sweeps.clear();
    for (Scenario scenario : contest.studied) {
      if (arguments.effect) scenario.set("workload.effect", contest.effects.front(), "--effect");
      contest.sweeps.push_back({std::move(scenario), parse_axes(arguments.sweeps)});
    }
  }
  const std::string own_effect = contest.studied.front().workload.effect;
  for (Scenario& scenario : contest.studied) apply_flags(scenario, arguments);
  // An effect chosen with --set takes the place of the default ones.
  if (!arguments.effect && contest.studied.front().workload.effect != own_effect)
    contest.effects.clear();
  for (Scenario& scenario : contest.scenarios) apply_flags(scenario, arguments);
  for (SweepRequest& request : contest.sweeps) apply_flags(request.scenario, arguments);
  return contest;
}

Comparison compare_with_progress(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  ProgressLine progress;
  const auto show_progress = [&](std::string_view stage, std::size_t done, std::size_t total) {
    if (progress.due()) progress.show(fmt::format("{}: {} of {}", stage, done, total));
  };
  return compare(contest_of(invocation), {.runs = arguments.runs,
                                          .seed = arguments.seed.value_or(Seed{1}),
                                          .jobs = arguments.jobs,
                                          .interrupt = &catch_interrupt(),
                                          .on_progress = show_progress});
}

}  // namespace

ExitStatus run_compare(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Comparison comparison = compare_with_progress(invocation);
  const std::filesystem::path folder = arguments.out_or_default();
  std::string ending = "It was stopped before its end, and wrote no report.\n";
  // Half a report must not replace a whole one.
  if (!comparison.interrupted) {
    save_report(comparison, folder, replay_command_for(arguments));
    ending = fmt::format("Report: {}, with {}; beside it report.md and report.json\n",
                         printable((folder / "index.html").string()),
                         counted(comparison.cases.size(), "counterexample"));
  }
  print_out(arguments.json ? to_file_text(to_json(comparison)) : to_text(comparison) + ending);
  return comparison.interrupted ? ExitStatus::kInconclusive : ExitStatus::kHeld;
}

}  // namespace idemsim
