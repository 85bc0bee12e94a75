// Twitter's Snowflake ids, from the node's own clock: 41 bits of milliseconds, 10 of worker and 12
// of sequence. The last timestamp is only in memory, and nothing detects a shared worker id.
#pragma once

#include <cstdint>

#include "idemsim/models/context.hpp"

namespace idemsim {

// Fails while the clock is behind the process's last id.
Task<std::int64_t> next_snowflake(Context& ctx);

}  // namespace idemsim
