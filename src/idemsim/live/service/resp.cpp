#include "idemsim/live/service/resp.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr std::size_t kLengthLineMax = 32;

[[noreturn]] void refuse_command(std::string_view text) {
  throw InputError(fmt::format("{} is not a Redis command", quoted_text(text)));
}

[[noreturn]] void refuse_command_size() {
  throw InputError(fmt::format("a Redis command is longer than {} MiB", kWireMessageMax >> 20));
}

std::string one_line(char type, std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  return fmt::format("{}{}\r\n", type, line);
}

}  // namespace

void CommandReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(position_, 0));
  buffer_ += bytes;
}

std::optional<RedisCommand> CommandReader::next() {
  while (count_.value_or(0) == 0) {
    size_ = 0;
    count_ = read_length('*');
    if (!count_) return std::nullopt;
  }
  while (arguments_.size() < *count_) {
    if (!read_argument()) return std::nullopt;
  }
  count_.reset();
  return std::exchange(arguments_, {});
}

std::optional<std::size_t> CommandReader::read_length(char type) {
  const std::string_view start = std::string_view(buffer_).substr(position_, kLengthLineMax);
  if (!start.empty() && start.front() != type) refuse_command(start);
  const std::size_t end = start.find(kLineEnd);
  if (end == std::string_view::npos) {
    if (start.size() == kLengthLineMax) refuse_command(start);
    return std::nullopt;
  }
  const auto length = whole_number<std::size_t>(start.substr(1, end - 1));
  if (!length) refuse_command(start);
  if (*length > kWireMessageMax) refuse_command_size();
  position_ += end + kLineEnd.size();
  size_ += end + 2 * kLineEnd.size() + (type == '$' ? *length : 0);
  if (size_ > kWireMessageMax) refuse_command_size();
  return length;
}

bool CommandReader::read_argument() {
  if (!length_) length_ = read_length('$');
  const std::string_view rest = std::string_view(buffer_).substr(position_);
  if (!length_ || rest.size() < *length_ + kLineEnd.size()) return false;
  if (!rest.substr(*length_).starts_with(kLineEnd)) refuse_command(rest);
  arguments_.emplace_back(rest.substr(0, *length_));
  position_ += *std::exchange(length_, std::nullopt) + kLineEnd.size();
  return true;
}

std::string encode(const redis::Reply& reply, std::uint8_t protocol) {
  const bool modern = protocol == 3;
  const auto bulk = [&] { return fmt::format("${}\r\n{}\r\n", reply.view().size(), reply.view()); };
  const std::size_t count = reply.items().size();
  std::string bytes;
  switch (reply.type()) {
    using enum redis::Reply::Type;
    case kNil:
      return modern ? "_\r\n" : "$-1\r\n";
    case kNilArray:
      return modern ? "_\r\n" : "*-1\r\n";
    case kStatus:
      return one_line('+', reply.view());
    case kError:
      return one_line('-', reply.view());
    case kInteger:
      return fmt::format(":{}\r\n", reply.integer());
    case kBulk:
      return bulk();
    case kReal:
      return modern ? one_line(',', reply.view()) : bulk();
    case kArray:
      bytes = fmt::format("*{}\r\n", count);
      break;
    case kMap:
      bytes = modern ? fmt::format("%{}\r\n", count / 2) : fmt::format("*{}\r\n", count);
      break;
    case kSet:
      bytes = fmt::format("{}{}\r\n", modern ? '~' : '*', count);
      break;
    case kPush:
      bytes = fmt::format("{}{}\r\n", modern ? '>' : '*', count);
      break;
    case kSeveral:
      break;
  }
  for (const redis::Reply& item : reply.items()) bytes += encode(item, protocol);
  return bytes;
}

}  // namespace idemsim::live
