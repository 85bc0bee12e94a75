#include "idemsim/cli/arguments.hpp"

#include <algorithm>
#include <functional>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "idemsim/cli/terminal.hpp"
#include "idemsim/harness/check.hpp"
#include "idemsim/harness/version.hpp"
#include "idemsim/scenarios/fields.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

struct Command {
  std::string name;
  std::string operand;
  int operands_min;
  int operands_max;
  std::string summary;
  std::string flags;
};

struct Flag {
  std::string name;
  std::string value;  // Empty for a switch.
  std::string summary;
  std::function<void(const std::string&)> take;
  bool repeats = false;
};

const std::vector<Command>& commands() {
  constexpr int kMany = 1'000'000;
  static const std::string kChoose = "strategy effect faults property set ";
  static const std::vector<Command> kCommands{
      {"list", "", 0, 0, "strategies, scenarios, faults, effects and properties", "json"},
      {"show", "NAME", 1, 1, "a strategy's steps and settings, or a scenario's TOML", "json"},
      {"check", "SCENARIO", 1, 1, "hunt for violations (default 10,000 runs, from seed 1)",
       kChoose + "runs seed jobs exhaustive unmerged shard for out json junit service"},
      {"replay", "FILE", 1, 1,
       "replay a counterexample, or SCENARIO --seed N with the flags that check had",
       kChoose + "seed runs jobs out json junit live service"},
      {"measure", "SCENARIO", 1, 1,
       "how often it fails, and what it costs, at the scenario's rates",
       kChoose + "sweep runs seed jobs out json"},
      {"compare", "SCENARIO", 0, kMany,
       "every strategy, as a report: index.html, report.md, report.json",
       kChoose + "sweep runs seed jobs out json"},
      {"merge", "FILE", 1, kMany, "join the JSON results of shards", "out json junit"},
  };
  return kCommands;
}

std::uint64_t count_between(const std::string& text, std::int64_t min, std::int64_t max) {
  const std::int64_t number = parse_integer(text);
  if (number < min || number > max) {
    throw InputError(
        fmt::format("it must be from {} to {}", min, with_commas(static_cast<std::size_t>(max))));
  }
  return static_cast<std::uint64_t>(number);
}

Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split_list(text, '/');
  if (parts.size() != 2) throw InputError(quoted_text(text) + " is not I/N, such as 1/4");
  const auto count = static_cast<std::uint32_t>(count_between(parts[1], 1, 100'000));
  return {static_cast<std::uint32_t>(count_between(parts[0], 1, count)), count};
}

std::vector<Flag> flags_of(Arguments& into) {
  using Text = const std::string&;
  return {
      {"strategy", "NAME", "in place of the scenario's; for compare, a list",
       [&](Text text) { into.strategy = text; }},
      {"effect", "NAME", "in place of the scenario's; for compare, a list",
       [&](Text text) { into.effect = text; }},
      {"faults", "A,B", "only these faults, or none", [&](Text text) { into.faults = text; }},
      {"property", "A,B", "only these properties", [&](Text text) { into.properties = text; }},
      {"set", "PATH=VALUE", "any scenario key, such as strategy.lease=5s",
       [&](Text text) { into.settings.push_back(text); }, true},
      {"sweep", "PATH=A,B", "measure at each of these values",
       [&](Text text) { into.sweeps.push_back(text); }, true},
      {"runs", "N", "how many runs",
       [&](Text text) { into.runs = count_between(text, 1, 1'000'000'000'000); }},
      {"seed", "N", "the first seed (default 1)", [&](Text text) { into.seed = parse_seed(text); }},
      {"jobs", "N", "threads (default all cores)",
       [&](Text text) { into.jobs = static_cast<std::uint32_t>(count_between(text, 1, 1024)); }},
      {"exhaustive", "K", "every plan of at most K faults",
       [&](Text text) {
         into.exhaustive = static_cast<std::uint32_t>(count_between(text, 0, kExhaustiveMax));
       }},
      {"unmerged", "", "with --exhaustive: also run plans that reach the same state",
       [&](Text /*text*/) { into.unmerged = true; }},
      {"shard", "I/N", "this machine's share of the search, from 1",
       [&](Text text) { into.shard = parse_shard(text); }},
      {"for", "DURATION", "a budget of real time, such as 60s",
       [&](Text text) { into.budget = parse_duration(text); }},
      {"out", "DIR", "where files are written (default idemsim-out)",
       [&](Text text) { into.out = text; }},
      {"junit", "FILE", "also write JUnit XML", [&](Text text) { into.junit = text; }},
      {"service", "COMMAND", "check this unmodified service in place of a strategy",
       [&](Text text) { into.service = text; }},
      {"json", "", "print one JSON object", [&](Text /*text*/) { into.json = true; }},
      {"live", "", "confirm it on private, real Redis and PostgreSQL servers",
       [&](Text /*text*/) { into.live = true; }},
  };
}

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = flag.value.empty()
                            ? app.add_flag("--" + flag.name)
                            : app.add_option("--" + flag.name)->type_name(flag.value);
  option->description(flag.summary);
  if (flag.repeats) option->take_all();
  option->each([&flag](const std::string& text) {
    at_place("--" + flag.name, [&] {
      if (text.empty() || text.starts_with("--"))
        throw InputError("it needs a value: " + flag.value);
      flag.take(text);
    });
  });
}

[[noreturn]] void refuse_extra(const Command& command, const std::string& extra) {
  if (!extra.starts_with('-'))
    throw InputError(
        fmt::format("{} takes no further operand, such as {}", command.name, quoted_text(extra)));
  std::vector<std::string> names = split_list(command.flags, ' ');
  for (std::string& name : names) name.insert(0, "--");
  const std::string typed = extra.substr(0, extra.find('='));
  const std::size_t same = find_name(fmt::format("flag of {},", command.name), typed,
                                     std::vector<std::string_view>(names.begin(), names.end()));
  throw InputError(fmt::format("write {} as {}", quoted_text(typed), names[same]));
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments{.program = argv[0]};
  const std::vector<Flag> flags = flags_of(arguments);
  CLI::App app(
      "Checks that retried, duplicated and interrupted operations take effect exactly once.",
      "idemsim");
  app.set_version_flag("--version", fmt::format("idemsim {}", version()));
  app.footer("Exit status: 0 held, 1 violated, 2 bad usage or input, 3 inconclusive.");
  app.require_subcommand(0, 1)->allow_extras()->ignore_case();
  for (const Command& command : commands()) {
    CLI::App& sub = *app.add_subcommand(command.name, command.summary);
    if (command.operands_max > 0) sub.add_option(command.operand, arguments.operands);
    for (const std::string& name : split_list(command.flags, ' '))
      add_flag(sub, find_named("flag", name, flags));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    print_out(request.get_name() == "CallForVersion" ? std::string(request.what()) + "\n"
                                                     : app.help());
    return std::nullopt;
  } catch (const CLI::Error& error) {
    throw InputError(printable(error.what()));
  }
  const std::vector<std::string> extras = app.remaining(true);
  if (app.get_subcommands().empty()) {
    if (!extras.empty()) find_named("command", extras.front(), commands());
    throw InputError("give a command\n\n" + app.help());
  }
  const Command& command =
      find_named("command", app.get_subcommands().front()->get_name(), commands());
  if (!extras.empty()) refuse_extra(command, extras.front());
  const auto count = static_cast<int>(arguments.operands.size());
  if (count > command.operands_max) refuse_extra(command, arguments.operands.back());
  if (count < command.operands_min)
    throw InputError(fmt::format("{} needs a {}; see idemsim {} --help", command.name,
                                 command.operand, command.name));
  arguments.command = command.name;
  return arguments;
}

}  // namespace idemsim
