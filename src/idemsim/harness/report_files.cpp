#include "idemsim/harness/report_files.hpp"

#include <fmt/core.h>

#include "idemsim/reports/comparison_report.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/viewer.hpp"
#include "idemsim/scenarios/files.hpp"

namespace idemsim {

void save_report(Comparison& comparison, const std::filesystem::path& folder,
                 const ReplayCommand& replay_command) {
  for (const std::shared_ptr<Case>& found : comparison.cases) {
    Violation& violation = found->violation;
    violation.file = folder / "counterexamples" /
                     fmt::format("{}.{}.{}.json", safe_file_name(found->strategy),
                                 safe_file_name(violation.property), found->number);
    write_file(violation.file, violation.counterexample);
  }
  write_file(folder / "report.json", to_file_text(to_json(comparison)));
  write_file(folder / "report.md", to_markdown(comparison));
  write_file(folder / "matrix.svg", to_svg(comparison));
  write_file(folder / "index.html", to_page(comparison, replay_command));
}

void save_diagrams(CheckResult& result, const std::filesystem::path& folder,
                   const ReplayCommand& replay_command) {
  const auto save = [&](const Episode& episode, std::string_view outcome,
                        const std::string& command) {
    const Diagram diagram = make_diagram(episode, outcome, result);
    const std::string stem =
        folder / fmt::format("{}.{}.{}", safe_file_name(result.scenario),
                             safe_file_name(result.strategy), safe_file_name(outcome));
    write_file(stem + ".svg", to_svg(diagram));
    write_file(stem + ".mmd", to_mermaid(diagram));
    write_file(stem + ".html", to_page(diagram, command));
    result.notes.push_back(fmt::format("Diagram: {}.html, and beside it .svg and .mmd", stem));
  };
  for (const Violation& violation : result.violations)
    save(violation.episode, violation.property, replay_command(violation));
  if (result.passing) save(*result.passing, "no-violation", "");
}

}  // namespace idemsim
