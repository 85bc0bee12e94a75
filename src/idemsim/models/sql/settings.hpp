// The run-time parameters that SET can change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "idemsim/sim/time.hpp"

namespace idemsim::sql {

enum class Isolation : std::uint8_t { kReadCommitted, kReadUncommitted, kRepeatableRead };

enum class Setting : std::uint8_t {
  kLockTimeout,
  kStatementTimeout,
  kIdleTimeout,
  kDeadlockTimeout,
  kDefaultIsolation,
};

inline constexpr auto kSettingNames = std::to_array<std::pair<std::string_view, Setting>>({
    {"lock_timeout", Setting::kLockTimeout},
    {"statement_timeout", Setting::kStatementTimeout},
    {"idle_in_transaction_session_timeout", Setting::kIdleTimeout},
    {"deadlock_timeout", Setting::kDeadlockTimeout},
    {"default_transaction_isolation", Setting::kDefaultIsolation},
});

class Settings {
 public:
  std::int32_t& operator[](Setting setting) { return values_[static_cast<std::size_t>(setting)]; }
  std::int32_t operator[](Setting setting) const {
    return values_[static_cast<std::size_t>(setting)];
  }

  // When a timer that starts at `start` fires. A timeout of 0 never does.
  [[nodiscard]] WallTime deadline(Setting timeout, WallTime start) const {
    return (*this)[timeout] == 0 ? WallTime::max() : start + Duration((*this)[timeout]);
  }

 private:
  std::array<std::int32_t, 5> values_{0, 0, 0, 1000, 0};
};

}  // namespace idemsim::sql
