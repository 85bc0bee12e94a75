#include <algorithm>

#include "idemsim/scenarios/document.hpp"

namespace idemsim {
namespace {

Json write_step(EffectStep step) {
  Json item = Json::object();
  for (const Field& field : fields_of(step)) item[field.name] = field.write();
  return item;
}

Json write_property(const Property& property) {
  const char* kind = property.kind == Property::Kind::kAlways ? "always" : "sometimes";
  return {{"name", property.name}, {kind, property.query}, {"equals", property.equals}};
}

}  // namespace

Json write_scenario(const Scenario& scenario) {
  Scenario copy = scenario;
  Json root{{"version", kScenarioVersion}};
  for (const Field& field : fields_of(copy)) {
    std::string pointer = "/" + field.name;
    std::ranges::replace(pointer, '.', '/');
    if (Json value = field.write(); !value.is_null())
      root[Json::json_pointer(pointer)] = std::move(value);
  }
  for (const FaultInfo& fault : fault_catalogue()) {
    if (!scenario.faults[fault.kind].on) root["faults"].erase(std::string(fault.name));
  }
  for (const SettingOverride& setting : scenario.strategy_settings)
    root["strategy"][setting.name] = setting.value;
  for (const EffectStep& step : scenario.effect_definition.steps)
    root["effect"]["steps"].push_back(write_step(step));
  if (scenario.effect_definition.steps.empty()) root.erase("effect");
  for (const Property& property : scenario.properties) {
    if (!property.test) root["properties"].push_back(write_property(property));
  }
  return root;
}

}  // namespace idemsim
