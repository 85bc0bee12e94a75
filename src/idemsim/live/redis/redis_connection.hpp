// One blocking connection to a private Redis. Replies are copied into the run's arena.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/store.hpp"

struct redisContext;

namespace idemsim::live {

class RedisConnection {
 public:
  using Words = std::initializer_list<std::string_view>;

  RedisConnection(const std::filesystem::path& socket, Arena& arena);

  // Commands wait in a buffer until a reply is asked for.
  void send(redis::Arguments command);
  void send(Words command) { send(std::span(command.begin(), command.size())); }
  redis::Reply receive();

  // For our own commands, which must not fail.
  redis::Reply ask(Words command);
  // All that the server has sent so far, however much that is. It finds the end with a PING.
  std::vector<redis::Reply> drain();

 private:
  void check(bool succeeded) const;

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
  Arena* arena_;
};

}  // namespace idemsim::live
