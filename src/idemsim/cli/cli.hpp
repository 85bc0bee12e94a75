// The whole command line, with a program's own strategies and scenarios beside the built-in ones.
// Link idemsim::cli for it.
//
//   int main(int argc, char** argv) { return idemsim::run_cli(argc, argv, {my_strategy()}); }
#pragma once

#include <vector>

#include "idemsim/models/strategy.hpp"
#include "idemsim/scenarios/scenario.hpp"

namespace idemsim {

// Returns the exit status: 0 held, 1 violated, 2 bad usage or input, 3 inconclusive.
int run_cli(int argc, const char* const* argv, std::vector<Strategy> strategies = {},
            std::vector<Scenario> scenarios = {});

}  // namespace idemsim
