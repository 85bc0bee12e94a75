#include "idemsim/cli/catalogue.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/scenarios/fields.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

template <class List>
auto named_in(const List& list, std::string_view name) {
  return std::ranges::find_if(list, [&](const auto& each) { return same_name(each.name, name); });
}

std::vector<std::string> list_of(const std::string& text) {
  std::vector<std::string> names = split_list(text);
  if (names.empty()) throw InputError("the list is empty");
  return names;
}

}  // namespace

Catalogue::Catalogue(std::vector<Strategy> own_strategies, std::vector<Scenario> own_scenarios)
    : strategies_(builtin_strategies()) {
  for (Strategy& own : own_strategies) {
    if (own.name.empty() || named_in(strategies_, own.name) != strategies_.end()) {
      throw InputError(fmt::format("a strategy needs a name of its own, and {} is empty or taken",
                                   quoted_text(own.name)));
    }
    strategies_.push_back(std::move(own));
  }
  for (Scenario& own : own_scenarios) {
    if (named_in(builtin_scenarios(), own.name) != builtin_scenarios().end() ||
        named_in(own_scenarios_, own.name) != own_scenarios_.end()) {
      throw InputError(fmt::format("a scenario needs a name of its own, and {} is taken",
                                   quoted_text(own.name)));
    }
    own_scenarios_.push_back(std::move(own));
  }
}

const Strategy& Catalogue::strategy(std::string_view name) const {
  return find_named("strategy", name, strategies_);
}

Scenario Catalogue::scenario(std::string_view name_or_path) const {
  const auto own = named_in(own_scenarios_, name_or_path);
  return own != own_scenarios_.end() ? *own : idemsim::scenario(name_or_path);
}

std::vector<Scenario> Catalogue::scenarios() const {
  std::vector<Scenario> all;
  for (const BuiltinScenario& builtin : builtin_scenarios()) all.push_back(scenario(builtin.name));
  all.insert(all.end(), own_scenarios_.begin(), own_scenarios_.end());
  return all;
}

Experiment Catalogue::experiment(Scenario base, const Arguments& arguments) const {
  const std::string in_file = base.strategy;
  apply_flags(base, arguments);
  if (arguments.effect) base.set("workload.effect", *arguments.effect, "--effect");
  std::string name = arguments.strategy.value_or(std::exchange(base.strategy, in_file));
  if (name.empty()) name = "none";
  const Strategy& chosen =
      at_place(arguments.strategy ? "--strategy" : base.place_of("strategy.name"),
               [&]() -> const Strategy& { return strategy(name); });
  switch_strategy(base, chosen, strategies_);
  return {std::move(base), chosen};
}

void apply_flags(Scenario& scenario, const Arguments& arguments) {
  for (const std::string& setting : arguments.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("--set: {} is not PATH=VALUE, such as strategy.lease=5s",
                                   quoted_text(setting)));
    }
    scenario.set(setting.substr(0, equals), boost::trim_copy(setting.substr(equals + 1)), "--set");
  }
  if (arguments.faults)
    at_place("--faults",
             [&] { scenario.faults.enable_only(parse_fault_kinds(list_of(*arguments.faults))); });
  if (!arguments.properties) return;
  at_place("--property", [&] { list_of(*arguments.properties); });
  scenario.set("check", *arguments.properties, "--property");
}

}  // namespace idemsim
