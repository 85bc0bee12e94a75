// Writes reports into a folder. Each throws InputError.
#pragma once

#include <filesystem>

#include "idemsim/reports/comparison.hpp"
#include "idemsim/reports/text.hpp"

namespace idemsim {

// index.html, report.md, report.json, matrix.svg and counterexamples/. It sets each case's `file`.
void save_report(Comparison& comparison, const std::filesystem::path& folder,
                 const ReplayCommand& replay_command);

// A page, an SVG and a Mermaid file for each run that a replay tells of. It adds a note of each.
void save_diagrams(CheckResult& result, const std::filesystem::path& folder,
                   const ReplayCommand& replay_command);

}  // namespace idemsim
