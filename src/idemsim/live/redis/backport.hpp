// Redis 8.4's DELEX and SET IFEQ, as scripts that Redis 7.0 can run.
#pragma once

#include <string_view>
#include <vector>

#include "idemsim/models/redis/store.hpp"

namespace idemsim::live {

// The command to send instead, or nothing if Redis 7.0 has this one. Throws Unsupported for a
// script that may use the newer commands, since there is no way to send those.
std::vector<std::string_view> backport(redis::Arguments command, bool read_only);

// Puts the name of the original command into an error that names its stand-in.
redis::Reply restore_name(redis::Reply reply, std::string_view name, Arena& arena);

}  // namespace idemsim::live
