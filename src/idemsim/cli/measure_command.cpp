#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "idemsim/cli/commands.hpp"
#include "idemsim/cli/terminal.hpp"
#include "idemsim/harness/sweep.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/measurement_report.hpp"
#include "idemsim/scenarios/files.hpp"

namespace idemsim {
namespace {

Arguments at_point(Arguments arguments, const std::vector<SweepAxis>& axes,
                   const std::vector<std::string>& values) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    arguments.settings.push_back(fmt::format("{}={}", axes[i].path, values[i]));
    if ((arguments.strategy && same_name(axes[i].path, "strategy.name")) ||
        (arguments.effect && same_name(axes[i].path, "workload.effect"))) {
      throw InputError(fmt::format("--sweep: {} is also set by a flag", axes[i].path));
    }
  }
  return arguments;
}

Sweep measure_with_progress(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Scenario base = invocation.catalogue.scenario(arguments.operands[0]);
  const std::vector<SweepAxis> axes = parse_axes(arguments.sweeps);
  ProgressLine progress;
  std::string place;
  const auto make_point = [&](const std::vector<std::string>& values) {
    place.clear();
    for (const std::string& value : values) place += value + ", ";
    return invocation.catalogue.experiment(base, at_point(arguments, axes, values));
  };
  const auto show_progress = [&](std::uint64_t runs) {
    if (progress.due()) progress.show(place + counted(runs, "run"));
  };
  return sweep(axes, make_point,
               {.runs = arguments.runs.value_or(kDefaultRuns),
                .seed = arguments.seed.value_or(Seed{1}),
                .jobs = arguments.jobs,
                .interrupt = &catch_interrupt(),
                .on_progress = show_progress});
}

}  // namespace

ExitStatus run_measure(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Sweep result = measure_with_progress(invocation);
  const std::string json = to_file_text(to_json(result));
  if (arguments.out && !catch_interrupt()) {
    const std::filesystem::path folder(*arguments.out);
    write_file(folder / "measure.json", json);
    if (!result.axes.empty()) write_file(folder / "measure.html", to_page(result));
  }
  print_out(arguments.json ? json : to_text(result));
  const bool complete = std::ranges::all_of(
      result.points, [](const SweepPoint& point) { return point.measurement.doubts.empty(); });
  return complete && !catch_interrupt() ? ExitStatus::kHeld : ExitStatus::kInconclusive;
}

}  // namespace idemsim
