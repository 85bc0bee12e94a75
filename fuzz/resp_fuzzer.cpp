// Any bytes are read as commands or refused, with the same result however they are split.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "idemsim/live/service/resp.hpp"
#include "idemsim/sim/errors.hpp"

namespace {

using idemsim::live::RedisCommand;

// A refusal is an empty command at the end.
std::vector<RedisCommand> read_commands(std::string_view bytes, std::size_t piece) {
  idemsim::live::CommandReader reader;
  std::vector<RedisCommand> commands;
  try {
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      reader.feed(bytes.substr(at, piece));
      while (const std::optional<RedisCommand> command = reader.next()) {
        idemsim::invariant(!command->empty(), "a command has a name");
        commands.push_back(*command);
      }
    }
  } catch (const idemsim::InputError&) {
    commands.emplace_back();
  }
  return commands;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  idemsim::invariant(read_commands(bytes, size) == read_commands(bytes, 1),
                     "splitting the bytes changes nothing");
  return 0;
}
