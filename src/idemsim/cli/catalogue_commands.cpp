// list and show.
#include <algorithm>

#include <fmt/core.h>

#include "idemsim/cli/commands.hpp"
#include "idemsim/cli/terminal.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/scenarios/document.hpp"

namespace idemsim {
namespace {

template <class List>
Json names_and_summaries(const List& list) {
  Json items = Json::array();
  for (const auto& item : list) items.push_back({{"name", item.name}, {"summary", item.summary}});
  return items;
}

Json whole_catalogue(const Catalogue& catalogue) {
  return {{"strategies", names_and_summaries(catalogue.strategies())},
          {"scenarios", names_and_summaries(catalogue.scenarios())},
          {"faults", names_and_summaries(fault_catalogue())},
          {"effects", names_and_summaries(builtin_effects())},
          {"properties", names_and_summaries(kBuiltinProperties)}};
}

Json strategy_as_json(const Strategy& strategy) {
  Json settings = Json::array();
  for (const DeclaredSetting& setting : strategy.settings) {
    settings.push_back({{"name", setting.name},
                        {"default", to_text(setting.value)},
                        {"summary", setting.summary}});
  }
  return {{"name", strategy.name},
          {"summary", strategy.summary},
          {"steps", strategy.steps},
          {"settings", settings},
          {"schema", strategy.schema}};
}

std::string strategy_as_text(const Strategy& strategy) {
  std::string text = fmt::format("{}: {}\n\nSteps\n", strategy.name, strategy.summary);
  for (std::size_t i = 0; i < strategy.steps.size(); ++i)
    text += fmt::format("  {}. {}\n", i + 1, strategy.steps[i]);
  text += strategy.settings.empty() ? "\nIt has no settings.\n"
                                    : "\nSettings (--set strategy.NAME=VALUE)\n";
  for (const DeclaredSetting& setting : strategy.settings) {
    text +=
        fmt::format("  {:<28}{}{}\n", fmt::format("{} = {} ", setting.name, to_text(setting.value)),
                    setting.summary, setting.choices.empty() ? "" : " (" + setting.choices + ")");
  }
  if (!strategy.schema.empty()) text += "\nSchema\n";
  for (const std::string& line : split_list(strategy.schema, ';'))
    text += fmt::format("  {};\n", line);
  return text;
}

}  // namespace

ExitStatus run_list(const Invocation& invocation) {
  const Json lists = whole_catalogue(invocation.catalogue);
  std::string text;
  for (const auto& section : lists.items()) {
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", section.key());
    for (const Json& item : section.value()) {
      text += fmt::format("  {:<20} {}\n", printable(item["name"].get<std::string>()),
                          printable(item["summary"].get<std::string>()));
    }
  }
  print_out(invocation.arguments.json ? to_file_text(lists) : text);
  return ExitStatus::kHeld;
}

ExitStatus run_show(const Invocation& invocation) {
  const auto& [arguments, catalogue] = invocation;
  struct Entry {
    std::string name;
    std::string section;
    Json item;
  };
  std::vector<Entry> entries;
  const Json lists = whole_catalogue(catalogue);
  for (const auto& section : lists.items()) {
    for (const Json& item : section.value()) entries.push_back({item["name"], section.key(), item});
  }
  const std::string& typed = arguments.operands[0];
  const Entry entry =
      typed.ends_with(".toml") ? Entry{typed, "scenarios", {}} : find_named("name", typed, entries);
  if (entry.section == "strategies") {
    const Strategy& strategy = catalogue.strategy(entry.name);
    print_out(arguments.json ? to_file_text(strategy_as_json(strategy))
                             : strategy_as_text(strategy));
  } else if (entry.section == "scenarios") {
    const auto builtin = std::ranges::find(builtin_scenarios(), entry.name, &BuiltinScenario::name);
    const bool as_toml = builtin != builtin_scenarios().end() && !arguments.json;
    print_out(as_toml ? std::string(builtin->toml)
                      : to_file_text(write_scenario(catalogue.scenario(entry.name))));
  } else {
    print_out(arguments.json
                  ? to_file_text(entry.item)
                  : fmt::format("{}: {}\n", entry.name, entry.item["summary"].get<std::string>()));
  }
  return ExitStatus::kHeld;
}

}  // namespace idemsim
