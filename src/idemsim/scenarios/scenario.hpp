// Everything about a check but the strategy's code. docs/scenarios.md describes each key.
//
//   Scenario s = scenario("payment").set("faults.pause.max", "5m");
//   s.cluster.servers = 5;
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/models/effect.hpp"
#include "idemsim/models/options.hpp"
#include "idemsim/scenarios/outcome.hpp"
#include "idemsim/sim/fault.hpp"

namespace idemsim {

inline constexpr std::string_view kCustomEffect = "custom";

// A value for one of the strategy's settings, still as text, since only the strategy knows its
// type.
struct SettingOverride {
  std::string name;
  std::string value;
  std::string place;  // For messages: "payment.toml:7".
  // From a file, and so meant for the strategy that the file names.
  bool from_file = false;
};

// One step of an effect that a scenario file defines.
struct EffectStep {
  std::string name;  // Of the effect that it counts as. A step with none is a read.
  std::string sql;
  std::vector<std::string> with;  // Parameters: parts of the request, or columns of earlier steps.
  std::string gateway;            // In place of `sql`: "plain" or "keyed".
  std::string id_prefix;
};

struct EffectDefinition {
  std::string schema;
  std::string row_per_order;
  std::vector<EffectStep> steps;
};

struct Property {
  enum class Kind : std::uint8_t {
    kAlways,     // Violated by any run that ends with it false.
    kSometimes,  // A check in which no run ends with it true is inconclusive.
  };

  std::string name;
  Kind kind = Kind::kAlways;
  // Either code, or else a query that gives true or what the query `equals` gives.
  std::function<bool(const Outcome&)> test;
  std::string query;
  std::string equals;
};

// How `--service` talks to the service. In `path`, `headers` and `body`, {key}, {operation},
// {order}, {user}, {amount}, {payload} and {uuid} stand for the request's.
struct ServiceOptions {
  std::string method = "POST";
  std::string path = "/pay";
  std::map<std::string, std::string> headers{{"Idempotency-Key", "{key}"}};
  std::string body = R"({"operation":"{operation}","user":"{user}","amount":{amount}})";
  // Status codes such as "409", or classes such as "5xx". Any other status is `failed`.
  std::vector<std::string> done{"2xx"};
  std::vector<std::string> duplicate;
  std::vector<std::string> retryable{"409", "429", "5xx"};
  std::vector<std::string> ignore;  // JSON fields left out when responses are compared.
};

struct Scenario {
  // Every fault is on.
  Scenario();

  // Sets any key as `--set` does. Throws InputError.
  Scenario& set(std::string_view path, std::string_view value, std::string_view source = "set");
  Scenario& with_faults(FaultKinds kinds);
  Scenario& with_effect(Effect own);
  Scenario& always(std::string property, std::function<bool(const Outcome&)> test);
  Scenario& sometimes(std::string condition, std::function<bool(const Outcome&)> test);

  std::string name = "custom";
  std::string summary;
  // Left out, it is past every lease, redelivery delay and skew. 0 turns settling and `stuck` off.
  std::optional<Duration> settle;
  std::vector<std::string> check;  // The properties to check. Empty means all.

  std::string strategy;
  std::vector<SettingOverride> strategy_settings;

  WorkloadOptions workload;
  CallerOptions callers;
  ClusterOptions cluster;
  GatewayOptions gateway;
  BrokerOptions broker;
  FaultSpecs faults;
  ServiceOptions service;

  EffectDefinition effect_definition;
  std::optional<Effect> effect_code;
  std::vector<Property> properties;

  // For messages: where each key was given, such as "payment.toml:7", and else the key itself.
  std::map<std::string, std::string, std::less<>> places;
  [[nodiscard]] std::string place_of(std::string_view path) const;
};

// A built-in scenario, or a TOML file. Throws InputError.
Scenario scenario(std::string_view name_or_path);

struct BuiltinScenario {
  std::string name;
  std::string_view toml;
};
const std::vector<BuiltinScenario>& builtin_scenarios();

// `file` is for messages and for the default name.
Scenario parse_scenario(std::string_view toml, const std::string& file);

}  // namespace idemsim
