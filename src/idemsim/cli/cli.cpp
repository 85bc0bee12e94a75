#include "idemsim/cli/cli.hpp"

#include <csignal>
#include <cstdio>

#include "idemsim/cli/commands.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim {
namespace {

ExitStatus dispatch(const Invocation& invocation) {
  const std::string& command = invocation.arguments.command;
  if (command == "list") return run_list(invocation);
  if (command == "show") return run_show(invocation);
  if (command == "check") return run_check(invocation);
  if (command == "replay") return run_replay(invocation);
  if (command == "measure") return run_measure(invocation);
  if (command == "compare") return run_compare(invocation);
  return run_merge(invocation);
}

}  // namespace

int run_cli(int argc, const char* const* argv, std::vector<Strategy> strategies,
            std::vector<Scenario> scenarios) {
  // A closed pipe or a limit on file size is then an error to report, and no silent death.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    if (!arguments) return 0;
    return raw(dispatch({*arguments, Catalogue(std::move(strategies), std::move(scenarios))}));
  } catch (const std::bad_alloc&) {
    static_cast<void>(std::fputs("idemsim: out of memory\n", stderr));
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "idemsim: %s\n", error.what()));
  }
  return raw(ExitStatus::kBadInput);
}

}  // namespace idemsim
