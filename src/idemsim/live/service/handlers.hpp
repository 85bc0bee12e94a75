// Sites are named by their cause, but a process does not say which request a command belongs to.
// This guesses, the same way each time. The guess names sites and lines of a story; no property
// depends on it, since a charge names its operation and a response has its own connection.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "idemsim/live/service/sockets.hpp"
#include "idemsim/models/request_message.hpp"

namespace idemsim::live {

// The work on one request, or a process's own. It lives in the arena.
struct ServiceHandler {
  Site take_site(const Engine& engine, std::uint64_t signature);

  Actor actor;
  RequestMessage* request = nullptr;
  std::string_view key;  // As the process got it.
  std::uint32_t steps = 0;
  std::uint32_t calls_open = 0;
  Time last_step{};
  SeenStates seen;
};

using OpenHandlers = std::map<ConnectionId, ServiceHandler*>;

// Whose call this is. `cause` got the last input, and is null if that was a timer or a message to a
// subscriber. Null if it is nobody's.
ServiceHandler* guess_handler(const OpenHandlers& open, ServiceHandler* cause,
                              std::span<const std::string> words);

}  // namespace idemsim::live
