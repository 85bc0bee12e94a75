// A scenario as a tree of keys, which is what a TOML file and a saved counterexample have in
// common.
#pragma once

#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "idemsim/scenarios/fields.hpp"
#include "idemsim/scenarios/scenario.hpp"

namespace idemsim {

inline constexpr int kScenarioVersion = 1;

struct Document {
  Json root = Json::object();
  std::string source;                // A file's name, or a flag.
  std::map<std::string, int> lines;  // By path, as written.

  [[nodiscard]] std::string place_of(const std::string& path) const;
};

// Each throws InputError with the place and the cause.
Document parse_toml(std::string_view text, const std::string& source);
Scenario read_scenario(const Document& document);

// Every key, defaults too, so that it means the same when a default changes. Code is left out, and
// so are the strategy's defaults, which are part of the code that a replay puts to the test.
Json write_scenario(const Scenario& scenario);

}  // namespace idemsim
