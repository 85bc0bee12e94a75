#include "idemsim/scenarios/scenario.hpp"

#include <filesystem>

#include "idemsim/scenarios/files.hpp"
#include "idemsim/sim/embedded_file.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {

std::span<const EmbeddedFile> builtin_scenario_files();

Scenario::Scenario() {
  for (const FaultInfo& fault : fault_catalogue()) faults[fault.kind].on = true;
}

std::string Scenario::place_of(std::string_view path) const {
  const auto found = places.find(path);
  return (found != places.end() ? found->second + ": " : "") + std::string(path);
}

Scenario& Scenario::with_faults(FaultKinds kinds) {
  faults.enable_only(kinds);
  return *this;
}

Scenario& Scenario::with_effect(Effect own) {
  if (own.name.empty()) own.name = kCustomEffect;
  workload.effect = own.name;
  effect_code = std::move(own);
  return *this;
}

Scenario& Scenario::always(std::string property, std::function<bool(const Outcome&)> test) {
  properties.push_back({std::move(property), Property::Kind::kAlways, std::move(test)});
  return *this;
}

Scenario& Scenario::sometimes(std::string condition, std::function<bool(const Outcome&)> test) {
  properties.push_back({std::move(condition), Property::Kind::kSometimes, std::move(test)});
  return *this;
}

const std::vector<BuiltinScenario>& builtin_scenarios() {
  static const std::vector<BuiltinScenario> kScenarios = [] {
    std::vector<BuiltinScenario> list;
    for (const EmbeddedFile& file : builtin_scenario_files()) {
      list.push_back({std::filesystem::path(file.name).stem().string(), file.contents});
    }
    return list;
  }();
  return kScenarios;
}

Scenario scenario(std::string_view name_or_path) {
  constexpr std::size_t kBytesMax = std::size_t{1} << 20;
  const std::filesystem::path path(name_or_path);
  const auto is_named = [&](const BuiltinScenario& each) {
    return same_name(each.name, name_or_path);
  };
  std::error_code ignored;
  const bool is_file = path.has_extension() || path.has_parent_path() ||
                       std::filesystem::is_regular_file(path, ignored);
  if (is_file && std::ranges::none_of(builtin_scenarios(), is_named)) {
    return parse_scenario(read_file(path, kBytesMax), path.string());
  }
  const BuiltinScenario& builtin = find_named("scenario", name_or_path, builtin_scenarios());
  return parse_scenario(builtin.toml, builtin.name + ".toml");
}

}  // namespace idemsim
