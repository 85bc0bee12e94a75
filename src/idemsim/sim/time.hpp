// Virtual time. It counts whole milliseconds, as Redis does, and jumps from event to event.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace idemsim {

using Duration = std::chrono::milliseconds;

struct VirtualClock;
// True time since the run began, which no fault changes.
using Time = std::chrono::time_point<VirtualClock, Duration>;
// What a node's own clock shows. Skew moves it.
using WallTime = std::chrono::sys_time<Duration>;

inline constexpr Time kNever = Time::max();
// What every clock shows when a run begins: 2026-01-01T00:00:00Z.
inline constexpr WallTime kWallStart{std::chrono::seconds{1'767'225'600}};
inline constexpr Duration kDurationMax = std::chrono::days{36'525};

// Reads "30s", "30 s", "1.5s" or "1m30s". Throws InputError.
Duration parse_duration(std::string_view text);
// The exact inverse of parse_duration: "1m30s", "250ms".
std::string to_text(Duration duration);

}  // namespace idemsim
