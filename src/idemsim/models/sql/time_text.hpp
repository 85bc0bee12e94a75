// Timestamps and intervals as PostgreSQL writes them, in UTC and to the millisecond. PostgreSQL
// reads many more forms, so text that is not understood here is refused and never called invalid.
#pragma once

#include <string>
#include <string_view>

#include "idemsim/sim/time.hpp"

namespace idemsim::sql {

// "2026-01-01 00:00:00.25+02". A timestamp without time zone ignores the offset.
WallTime parse_timestamp(std::string_view text, bool with_zone);
// "30 seconds", "1 day 02:00:00", "1.5h".
Duration parse_interval(std::string_view text);

// Without the zone.
std::string print_timestamp(WallTime time);
std::string print_interval(Duration interval);

// Each refuses a value beyond the years 1 to 9999, so that adding two of them cannot overflow.
WallTime in_range(WallTime time);
Duration in_range(Duration interval);

}  // namespace idemsim::sql
