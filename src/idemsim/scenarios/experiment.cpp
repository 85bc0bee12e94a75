#include "idemsim/scenarios/experiment.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/models/broker.hpp"
#include "idemsim/scenarios/defined_effect.hpp"
#include "idemsim/scenarios/fields.hpp"
#include "idemsim/scenarios/world.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

using namespace std::chrono_literals;

SettingValue parse_setting(const DeclaredSetting& declared, const std::string& text) {
  if (std::holds_alternative<Duration>(declared.value)) return parse_duration(text);
  if (std::holds_alternative<bool>(declared.value)) return parse_boolean(text);
  if (std::holds_alternative<std::int64_t>(declared.value)) return parse_integer(text);
  if (declared.choices.empty()) return text;
  const std::vector<std::string> choices = split_list(declared.choices, '|');
  return choices[find_name("value", text,
                           std::vector<std::string_view>(choices.begin(), choices.end()))];
}

void apply_setting(const SettingOverride& given, Strategy& strategy) {
  at_place(fmt::format("{}: strategy.{}", given.place, printable(given.name, 80)), [&] {
    const DeclaredSetting& declared =
        find_named(fmt::format("setting of {},", strategy.name), given.name, strategy.settings);
    strategy.settings[static_cast<std::size_t>(&declared - strategy.settings.data())].value =
        parse_setting(declared, given.value);
  });
}

// The strategy's durations that are leases or timeouts, and the one that is a retention.
struct StrategyTimes {
  Duration shortest = kDurationMax;
  Duration longest{};
  Duration retention = kDurationMax;
};

StrategyTimes times_of(const Strategy& strategy) {
  StrategyTimes times;
  for (const DeclaredSetting& setting : strategy.settings) {
    const auto* duration = std::get_if<Duration>(&setting.value);
    if (duration == nullptr || *duration == 0ms || *duration == kDurationMax) continue;
    if (setting.name == kRetentionName) {
      times.retention = *duration;
    } else {
      times.shortest = std::min(times.shortest, *duration);
      times.longest = std::max(times.longest, *duration);
    }
  }
  return times;
}

Duration default_settle(const Experiment& experiment) {
  const Scenario& scenario = experiment.scenario;
  const StrategyTimes times = times_of(experiment.strategy);
  // Twice each: a lease can be taken once more as the faults end, and a clock can swing both ways.
  const CallerOptions& callers = scenario.callers;
  const Duration attempt =
      callers.timeout_or_default() + std::max(callers.backoff, callers.backoff_max);
  Duration needed = 2 * times.longest + 4 * attempt * callers.attempts_or_default();
  if (scenario.faults[FaultKind::kSkew].on)
    needed += 2 * scenario.faults[FaultKind::kSkew].longest();
  if (experiment.uses_broker()) needed += longest_redelivery(scenario.broker);
  return std::min(std::max(needed, std::min<Duration>(1h, times.retention / 2)), kDurationMax);
}

Effect chosen_effect(Scenario& scenario) {
  std::vector<Effect> effects;
  if (scenario.effect_code) effects.push_back(*scenario.effect_code);
  const EffectDefinition& own = scenario.effect_definition;
  if (!own.steps.empty()) {
    effects.push_back(effect_from(own));
  } else if (!own.schema.empty() || !own.row_per_order.empty()) {
    throw InputError(
        scenario.place_of(own.schema.empty() ? "effect.row_per_order" : "effect.schema") +
        ": the effect has no [[effect.steps]]");
  }
  effects.insert(effects.end(), builtin_effects().begin(), builtin_effects().end());
  Effect effect = at_place(scenario.place_of("workload.effect"),
                           [&] { return find_named("effect", scenario.workload.effect, effects); });
  scenario.workload.effect = effect.name;
  if (effect.kinds.empty() || !effect.run) {
    throw InputError(fmt::format("the effect {} has no named step, so there is nothing to count",
                                 quoted_text(effect.name)));
  }
  for (const EffectKind& kind : effect.kinds) {
    if (std::ranges::count(effect.kinds, kind.name, &EffectKind::name) > 1) {
      throw InputError(fmt::format("two steps of the effect are named {}", quoted_text(kind.name)));
    }
  }
  return effect;
}

void check_limits(Scenario& scenario) {
  for (const Field& field : fields_of(scenario)) at_place(field.name, [&] { field.check_range(); });
  if (scenario.cluster.latency_min > scenario.cluster.latency_max) {
    throw InputError(
        fmt::format("{}: min ({}) is above max ({})", scenario.place_of("cluster.latency"),
                    to_text(scenario.cluster.latency_min), to_text(scenario.cluster.latency_max)));
  }
  const std::string& database = scenario.cluster.database;
  if (!same_name(database, "postgresql") && !same_name(database, "postgres")) {
    throw Unsupported(fmt::format("{}: {} is not modelled; the database is PostgreSQL",
                                  scenario.place_of("cluster.database"), quoted_text(database)));
  }
  constexpr std::size_t kWorkloadTextMax = std::size_t{64} << 20;
  const WorkloadOptions& workload = scenario.workload;
  if ((workload.key_prefix.size() + workload.payload.size()) * workload.operations >
      kWorkloadTextMax) {
    throw InputError(
        "workload: the keys and payloads of all operations are above the limit of 64 MiB");
  }
}

void check_pair(const Scenario& scenario, const Strategy& strategy, const Backends& backends) {
  if (!strategy.handler && !backends.server)
    throw InputError(fmt::format("strategy {} has no handler", quoted_text(strategy.name)));
  if (strategy.redis_nodes < 1 || strategy.redis_nodes > 16)
    throw InputError("a strategy's redis_nodes must be from 1 to 16");
  if (scenario.callers.keys != KeyPolicy::kMessageId) return;
  if (scenario.callers.kind != CallerKind::kRocketMq) {
    throw InputError(scenario.place_of("callers.keys") +
                     ": only rocketmq callers have a message id to use as the key");
  }
  if (strategy.issuer) {
    throw Unsupported(fmt::format(
        "{} issues its own keys, so callers cannot use a message id as the key", strategy.name));
  }
}

void check_properties(Scenario& scenario) {
  std::vector<std::string_view> names;
  names.reserve(kBuiltinProperties.size() + scenario.properties.size());
  for (const BuiltinProperty& property : kBuiltinProperties) names.push_back(property.name);
  for (const Property& property : scenario.properties) {
    const auto is_same = [&](std::string_view other) { return same_name(other, property.name); };
    if (std::ranges::any_of(names, is_same) || is_defect(property.name)) {
      throw InputError(
          fmt::format("there is already a property named {}", quoted_text(property.name)));
    }
    names.push_back(property.name);
  }
  at_place(scenario.place_of("check"), [&] {
    for (std::string& name : scenario.check) name = names[find_name("property", name, names)];
  });
}

}  // namespace

Experiment::Experiment(Scenario given_scenario, Strategy given_strategy, Backends given_backends)
    : scenario(std::move(given_scenario)),
      strategy(std::move(given_strategy)),
      backends(std::move(given_backends)) {
  if (strategy.name.empty()) strategy.name = "unnamed";
  scenario.strategy = strategy.name;
  check_limits(scenario);
  check_pair(scenario, strategy, backends);
  check_properties(scenario);
  for (const SettingOverride& setting : scenario.strategy_settings)
    apply_setting(setting, strategy);
  effect = chosen_effect(scenario);
  settle = scenario.settle.value_or(default_settle(*this));
  if (checked_properties().empty()) {
    throw InputError(scenario.place_of("check") +
                     ": this leaves nothing to check. A 'sometimes' condition is never violated, "
                     "and settle = \"0s\" turns 'stuck' off");
  }
}

SimulatorFactory Experiment::simulators() const {
  return [this] { return std::make_unique<World>(*this); };
}

bool Experiment::checks(std::string_view property) const {
  if (property == "stuck" && settle == 0ms) return false;
  return scenario.check.empty() ||
         std::ranges::find(scenario.check, property) != scenario.check.end();
}

std::vector<std::string> Experiment::checked_properties() const {
  std::vector<std::string> names;
  for (const BuiltinProperty& property : kBuiltinProperties) {
    if (checks(property.name)) names.emplace_back(property.name);
  }
  for (const Property& property : scenario.properties) {
    if (property.kind == Property::Kind::kAlways && checks(property.name))
      names.push_back(property.name);
  }
  return names;
}

bool Experiment::can_report(std::string_view property) const {
  const std::vector<std::string> checked = checked_properties();
  return is_defect(property) || std::ranges::find(checked, property) != checked.end();
}

bool Experiment::uses_broker() const {
  return scenario.callers.kind == CallerKind::kRocketMq || strategy.consumer;
}

bool declares(const Strategy& strategy, std::string_view setting) {
  return std::ranges::any_of(strategy.settings, [&](const DeclaredSetting& each) {
    return same_name(each.name, setting);
  });
}

void switch_strategy(Scenario& scenario, const Strategy& strategy,
                     std::span<const Strategy> known) {
  if (same_name(scenario.strategy, strategy.name)) return;
  scenario.strategy = strategy.name;
  std::erase_if(scenario.strategy_settings, [&](const SettingOverride& setting) {
    return setting.from_file && !declares(strategy, setting.name) &&
           std::ranges::any_of(
               known, [&](const Strategy& other) { return declares(other, setting.name); });
  });
}

Scenario under(Scenario scenario, const Strategy& strategy, FaultKinds kinds) {
  using enum FaultKind;
  Strategy configured = strategy;
  for (const SettingOverride& setting : scenario.strategy_settings) {
    if (declares(strategy, setting.name)) apply_setting(setting, configured);
  }
  // A run has up to six faults, and all may be delays. Redisson's response timeout is 3 s.
  const Duration brief = std::min<Duration>(times_of(configured).shortest, 3s) / 8;
  for (const FaultKind kind : {kDuplicate, kDelay}) {
    if (!kinds.has(kind))
      scenario.faults[kind] = {.rate = scenario.faults[kind].rate, .max = brief};
  }
  return scenario.with_faults(kinds | FaultKinds{kDrop, kDuplicate, kDelay});
}

}  // namespace idemsim
