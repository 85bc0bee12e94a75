// Real Redis commands, as a strategy sends them.
//
//   if (!co_await ctx.redis.call("SET", lock, token, "NX", "PX", 30s)) co_return Response::busy();
//
// An argument is text, an integer or a duration, which is sent in milliseconds. An error reply
// fails the call with Failure::Kind::kRejected.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/store.hpp"
#include "idemsim/sim/awaiters.hpp"

namespace idemsim {

class RedisNode;
class Server;
struct Cluster;

// A connection has one call in flight. It lives in the arena.
struct RedisConnection : redis::Session {
  Endpoint* owner = nullptr;
  Endpoint* endpoint = nullptr;
  std::uint32_t index = 0;          // Of that node, among the strategy's.
  RedisConnection* next = nullptr;  // The same client's, to another node.
  // For WAIT: the node's count of writes after this connection's last, and of failovers before it.
  std::uint32_t last_write = 0;
  std::uint32_t failovers_before = 0;
  bool busy = false;
  bool broken = false;

  [[nodiscard]] bool usable() const { return !busy && !broken; }
};

class RedisCall final : public Call {
 public:
  explicit RedisCall(redis::Arguments arguments) : command(arguments) {}

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::uint64_t signature() const override;
  [[nodiscard]] std::uint64_t result_hash() const override;

  RedisConnection* connection = nullptr;
  redis::Arguments command;
  redis::Reply reply;
};

// A published message on its way to a subscriber.
class RedisPush final : public Message {
 public:
  RedisPush() : Message(Type::kNotice, Link::kStream) {}

  [[nodiscard]] std::string describe() const override { return redis::to_text(content); }

  Actor actor;
  RedisConnection* connection = nullptr;
  redis::Reply content;
};

class RedisClient;

class [[nodiscard]] RedisAwaiter : public CallAwaiter<RedisAwaiter, RedisCall> {
 public:
  RedisAwaiter(RedisClient& client, RedisCall& call, std::uint32_t node)
      : CallAwaiter(call), client_(&client), node_(node) {}

  inline void start(Fiber& fiber);
  redis::Reply await_resume() const { return call_->reply; }

 private:
  RedisClient* client_;
  std::uint32_t node_;
};

class RedisClient {
 public:
  RedisClient(Cluster& cluster, Server& server, Arena& arena)
      : cluster_(cluster), server_(server), arena_(arena) {}

  template <class... Arguments>
  [[gnu::always_inline]] RedisAwaiter call(std::string_view command,
                                           const Arguments&... arguments) {
    return call_on(0, command, arguments...);
  }

  // `node` is below Strategy::redis_nodes.
  template <class... Arguments>
  [[gnu::always_inline]] RedisAwaiter call_on(std::uint32_t node, std::string_view command,
                                              const Arguments&... arguments) {
    Arena& memory = arena();
    auto* list = static_cast<std::string_view*>(
        memory.allocate(sizeof(std::string_view) * (1 + sizeof...(arguments))));
    std::string_view* next = list;
    new (next++) std::string_view(memory.copy(command));
    (new (next++) std::string_view(keep(memory, arguments)), ...);
    return {*this, memory.make<RedisCall>(redis::Arguments(list, next)), node};
  }

  // Subscribes this process. Each message then wakes one task that waits on the signal.
  Task<Signal*> subscribe(std::string channel);

  [[nodiscard]] std::uint32_t nodes() const;
  [[nodiscard]] std::uint32_t replicas() const;

 private:
  friend class RedisAwaiter;

  [[gnu::always_inline]] static std::string_view keep(Arena& memory, std::string_view text) {
    return memory.copy(text);
  }
  static std::string_view keep(Arena& memory, Duration duration) {
    return memory.digits(duration.count());
  }

  template <std::integral Integer>
  static std::string_view keep(Arena& memory, Integer number) {
    return memory.join({}, number);
  }

  [[nodiscard]] Arena& arena() const { return arena_; }
  RedisConnection& connection_to(std::uint32_t node);

  Cluster& cluster_;
  Server& server_;
  Arena& arena_;
  RedisConnection* connections_ = nullptr;
};

inline void RedisAwaiter::start(Fiber& fiber) {
  if (call_->connection == nullptr) {
    RedisConnection* first = client_->connections_;
    const bool fits = first != nullptr && first->index == node_ && first->usable();
    call_->connection = fits ? first : &client_->connection_to(node_);
  }
  call_->connection->busy = true;
  call_->to = call_->connection->endpoint;
  fiber.call(*call_);
}

// One process's channels, on a connection of their own.
class Subscriptions {
 public:
  RedisConnection& connection(Server& server, RedisNode& node);
  Signal& signal_of(Arena& arena, std::string_view channel);
  void deliver(const RedisPush& push);
  void close();

 private:
  RedisConnection* connection_ = nullptr;
  std::vector<std::pair<std::string_view, Signal*>> channels_;
};

}  // namespace idemsim
