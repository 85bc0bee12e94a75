#include "idemsim/cli/commands.hpp"
#include "idemsim/cli/terminal.hpp"
#include "idemsim/harness/measure.hpp"
#include "idemsim/reports/json_files.hpp"

namespace idemsim {

ExitStatus run_measure(const Invocation& invocation) {
  const auto& [arguments, catalogue] = invocation;
  const Experiment experiment =
      catalogue.experiment(catalogue.scenario(arguments.operands[0]), arguments);
  const Measurement result = measure(experiment, {.runs = arguments.runs.value_or(kDefaultRuns),
                                                  .seed = arguments.seed.value_or(Seed{1}),
                                                  .jobs = arguments.jobs,
                                                  .interrupt = &catch_interrupt()});
  print_out(to_file_text({{"runs", result.runs},
                          {"operations", result.operations},
                          {"messages", result.messages},
                          {"violating_runs", result.violating_runs}}));
  return catch_interrupt() ? ExitStatus::kInconclusive : ExitStatus::kHeld;
}

}  // namespace idemsim
