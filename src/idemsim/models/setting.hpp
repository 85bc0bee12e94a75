// A strategy's typed settings. Scenarios and `--set strategy.NAME=VALUE` override the defaults.
//
//   constexpr Setting<Duration> kLease{"lease", 30s, "how long the lock lives"};
//   ... Strategy{.settings = {kLease}, ...} ... ctx.setting(kLease)
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "idemsim/sim/hash.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

using SettingValue = std::variant<Duration, bool, std::int64_t, std::string>;

// T is Duration, bool, std::int64_t or std::string_view. The default settling time outlasts every
// duration but one named "retention", which it stays short of.
template <class T>
struct Setting {
  using Stored = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;

  constexpr Setting(std::string_view key, T default_value, std::string_view meaning,
                    std::string_view allowed = {})
      : name(key),
        initial(default_value),
        summary(meaning),
        choices(allowed),
        hash(hash_text(key)) {}

  std::string_view name;
  T initial;
  std::string_view summary;
  std::string_view choices;  // For text: "a|b|c". Empty allows any.
  std::uint64_t hash;
};

inline constexpr std::string_view kRetentionName = "retention";

struct DeclaredSetting {
  template <class T>
  DeclaredSetting(const Setting<T>& setting)  // Implicit, so that a list of Settings declares them.
      : name(setting.name),
        value(typename Setting<T>::Stored(setting.initial)),
        summary(setting.summary),
        choices(setting.choices),
        hash(setting.hash) {}

  std::string name;
  SettingValue value;
  std::string summary;
  std::string choices;
  std::uint64_t hash;
};

std::string to_text(const SettingValue& value);

}  // namespace idemsim
