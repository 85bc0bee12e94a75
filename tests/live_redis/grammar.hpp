// Turns numbers into Redis commands and events, most of them valid and some slightly wrong.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "redis/driver.hpp"

namespace idemsim::redis {

// A command, or an event such as {"!advance", "100"}.
struct Step {
  Words words;
  std::size_t session = 0;
};

// The theme chooses a few families of commands, so that a sequence digs deep into those. Each draw
// makes one step whatever its neighbours are, so removing draws shrinks a sequence.
std::vector<Step> make_steps(std::uint64_t theme, const std::vector<std::uint64_t>& draws,
                             bool failovers);

// The forms of all commands, such as "GET <string>".
Words command_forms();

}  // namespace idemsim::redis
