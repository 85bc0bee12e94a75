#include "idemsim/reports/junit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "idemsim/reports/markup.hpp"

namespace idemsim {

std::string to_junit(const CheckResult& result, const ReplayCommand& replay_command) {
  const std::string suite = escape_markup(result.scenario + "." + result.strategy);
  std::vector<std::string> names = result.bounds.properties;
  for (const Violation& violation : result.violations) {
    if (std::ranges::find(names, violation.property) == names.end())
      names.push_back(violation.property);
  }
  std::string cases;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  for (const std::string& name : names) {
    std::string body;
    if (const Violation* violation = result.find(name)) {
      body = fmt::format(R"(<failure message="{}">{}</failure>)",
                         escape_markup(violation->episode.explanation),
                         escape_markup(to_text(*violation, result, replay_command)));
    } else if (!result.doubts.empty()) {
      ++errors;
      body = fmt::format(R"(<error message="inconclusive">{}</error>)",
                         escape_markup(fmt::format("{}", fmt::join(result.doubts, "\n"))));
    } else if (result.was_thinned()) {
      ++skipped;
      body = fmt::format(R"(<skipped message="{}"/>)", escape_markup(why_unproved(result)));
    } else {
      body = fmt::format("<system-out>held in {}</system-out>",
                         escape_markup(searched_in_brief(result)));
    }
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", suite,
                         escape_markup(name), body);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="idemsim" {0}>
  <testsuite name="{1}" {0}>
{2}  </testsuite>
</testsuites>
)",
                     fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")",
                                 names.size(), result.violations.size(), errors, skipped),
                     suite, cases);
}

}  // namespace idemsim
