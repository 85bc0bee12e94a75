// The server's side of Redis's wire protocol: commands in, RESP2 or RESP3 replies out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/reply.hpp"

namespace idemsim::live {

// The limit on one Redis command, and on the body of one HTTP message.
inline constexpr std::size_t kWireMessageMax = std::size_t{8} << 20;

using RedisCommand = std::vector<std::string>;

class CommandReader {
 public:
  void feed(std::string_view bytes);
  // The next command that has arrived whole; never an empty one. Throws InputError for what is no
  // array of bulk strings, or is longer than kWireMessageMax.
  std::optional<RedisCommand> next();

 private:
  std::optional<std::size_t> read_length(char type);
  bool read_argument();

  std::string buffer_;
  std::size_t position_ = 0;
  // Of the command being read.
  RedisCommand arguments_;
  std::size_t size_ = 0;
  std::optional<std::size_t> count_;
  std::optional<std::size_t> length_;
};

// `protocol` is 2 or 3.
std::string encode(const redis::Reply& reply, std::uint8_t protocol);

}  // namespace idemsim::live
