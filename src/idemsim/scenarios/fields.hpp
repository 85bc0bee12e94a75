// The one list of a scenario's plain keys. Files, `--set`, limits and saved scenarios all go by it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "idemsim/scenarios/scenario.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

// An enum, by the names of its values in order.
struct Choice {
  std::uint8_t* value;
  std::vector<std::string_view> names;
};

// Whether a fault strikes only in the business code.
struct FaultPlace {
  bool* business_only;
};

struct Field {
  using Target = std::variant<std::string*, bool*, std::uint32_t*, std::optional<std::uint32_t>*,
                              Duration*, std::optional<Duration>*, Ratio*, Choice, FaultPlace,
                              std::vector<std::string>*, std::map<std::string, std::string>*>;

  std::string name;  // The whole path.
  Target target;
  // Of a number, or of a duration in milliseconds.
  std::int64_t min = 0;
  std::int64_t max = kDurationMax.count();

  // These two throw InputError with the cause, but not the place.
  void read(const Json& value) const;
  void check_range() const;
  // Null for a key that is left out.
  [[nodiscard]] Json write() const;
};

// The fields point into `scenario`.
std::vector<Field> fields_of(Scenario& scenario);
std::vector<Field> fields_of(EffectStep& step);

// A scalar as the user would type it. Throws InputError for a list or a table.
std::string scalar_text(const Json& value);
std::int64_t parse_integer(std::string_view text);
bool parse_boolean(std::string_view text);
// "a, b" as a list.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

}  // namespace idemsim
