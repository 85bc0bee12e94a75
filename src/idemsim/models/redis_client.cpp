#include "idemsim/models/redis_client.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/models/redis/name_table.hpp"
#include "idemsim/models/redis_node.hpp"
#include "idemsim/models/server.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// A script that opens with a comment goes by that comment.
std::string script_in_words(std::string_view script) {
  script.remove_prefix(std::min(script.find_first_not_of(" \t\r\n"), script.size()));
  if (!script.starts_with("-- ")) return fmt::format("\"{}\"", printable(script, 24));
  return fmt::format("<{}>", script.substr(3, script.find('\n') - 3));
}

std::uint64_t hash_of(const redis::Reply& reply) {
  using enum redis::Reply::Type;
  std::uint64_t hash = raw(reply.type());
  if (reply.type() == kInteger) return mix(hash, static_cast<std::uint64_t>(reply.integer()));
  if (!reply.nil() && reply.type() < kArray) return mix(hash, hash_text(reply.view()));
  for (const redis::Reply& item : reply.items()) hash = mix(hash, hash_of(item));
  return hash;
}

}  // namespace

std::uint64_t RedisCall::result_hash() const { return hash_of(reply); }

std::string RedisCall::describe() const {
  if (is_reply) return redis::to_text(reply);
  std::string text(command[0]);
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string_view argument = command[i];
    text += ' ';
    if (i == 1 && same_name(command[0], "eval")) {
      text += script_in_words(argument);
    } else if (argument.empty() || argument.find(' ') != std::string_view::npos) {
      text += fmt::format("\"{}\"", argument);
    } else {
      text += argument;
    }
  }
  return text;
}

// Tokens differ between polls, so only the command and its key count.
std::uint64_t RedisCall::signature() const {
  std::uint64_t hash = redis::Name(command[0]).hash() + command.size();
  if (command.size() < 2) return hash;
  const bool script = command.size() > 3 && (command[0][0] | 0x20) == 'e' &&
                      command[0].size() > 1 && (command[0][1] | 0x20) == 'v';
  if (script) hash = mix(hash, command[1].size());
  return redis::Name::scramble(hash, redis::Name(command[script ? 3 : 1]).hash());
}

std::uint32_t RedisClient::nodes() const {
  return static_cast<std::uint32_t>(cluster_.redis.size());
}
std::uint32_t RedisClient::replicas() const { return cluster_.options.redis_replicas; }

RedisConnection& RedisClient::connection_to(std::uint32_t node) {
  if (node >= cluster_.redis.size()) [[unlikely]] {
    throw InputError(fmt::format(
        "the strategy calls Redis node {}, counted from 0, but declares redis_nodes = {}", node,
        nodes()));
  }
  RedisNode* target = cluster_.redis[node];
  RedisConnection** link = &connections_;
  while (*link != nullptr && (*link)->index != node) link = &(*link)->next;
  // As real clients do, leave a connection whose reply never came, and open another.
  if (*link != nullptr && (*link)->usable()) return **link;
  RedisConnection& fresh = target->connect(server_);
  fresh.index = node;
  if (*link != nullptr) fresh.next = (*link)->next;
  *link = &fresh;
  return fresh;
}

Task<Signal*> RedisClient::subscribe(std::string channel) {
  Subscriptions& subscriptions = server_.subscriptions();
  const std::span<std::string_view> command = arena().make_array<std::string_view>(2);
  command[0] = "SUBSCRIBE";
  command[1] = arena().copy(channel);
  auto& subscription = arena().make<RedisCall>(command);
  subscription.connection = &subscriptions.connection(server_, *cluster_.redis.at(0));
  Signal& signal = subscriptions.signal_of(arena(), command[1]);
  co_await RedisAwaiter(*this, subscription, 0);
  co_return &signal;
}

RedisConnection& Subscriptions::connection(Server& server, RedisNode& node) {
  if (connection_ == nullptr || connection_->broken) connection_ = &node.connect(server);
  return *connection_;
}

Signal& Subscriptions::signal_of(Arena& arena, std::string_view channel) {
  const auto found =
      std::ranges::lower_bound(channels_, channel, {}, [](const auto& each) { return each.first; });
  if (found != channels_.end() && found->first == channel) return *found->second;
  return *channels_.emplace(found, channel, &arena.make<Signal>())->second;
}

void Subscriptions::deliver(const RedisPush& push) {
  if (push.connection != connection_) return;
  Signal& signal = signal_of(push.to->engine().arena, push.content.items()[1].view());
  // Messages that nobody waited for must not pile up as wake-ups.
  if (signal.permits() == 0) signal.notify();
}

void Subscriptions::close() {
  if (connection_ == nullptr) return;
  connection_->broken = true;
  connection_ = nullptr;
  channels_.clear();
}

}  // namespace idemsim
