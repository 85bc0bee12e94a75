// The file that users keep: readable JSON that stands alone. docs/files.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/reports/results.hpp"
#include "idemsim/scenarios/experiment.hpp"

namespace idemsim {

struct Counterexample {
  std::string file;
  std::string property;
  Scenario scenario;  // It names the strategy.
  Plan plan;
  std::vector<std::string> fault_descriptions;  // As they were when it was found.
  bool effect_is_code = false;

  // Takes a scenario's C++ effect and properties, which no file can hold.
  void take_code_from(const Scenario& original);
};

std::string write_counterexample(const Experiment& experiment, std::string_view property,
                                 const Episode& episode);
// Each throws InputError.
Counterexample parse_counterexample(std::string_view text, const std::string& file);
Counterexample load_counterexample(const std::filesystem::path& path);

// Writes each violation's file into `folder`, and sets its `file`.
void save_counterexamples(CheckResult& result, const std::filesystem::path& folder);

// Runs the plan exactly once, on this thread (twice, if it shows nondeterminism). If it no longer
// fails, the result says so, or says which fault has lost its site.
CheckResult replay(const Experiment& experiment, const Counterexample& counterexample);

}  // namespace idemsim
