// A service process, with what it has asked and not yet been answered. It outlives runs, so it
// keeps nothing of a run's but the sessions, which attach() forgets.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "idemsim/live/service/redis_dialogue.hpp"
#include "idemsim/live/service/service_process.hpp"
#include "idemsim/models/redis/store.hpp"

namespace idemsim::live {

// A Redis that answers at once, with no faults.
class InstantRedis {
 public:
  virtual redis::Session& open() = 0;
  virtual redis::Reply execute(redis::Session& session, const RedisCommand& command) = 0;
  virtual void close(redis::Session& session) = 0;

 protected:
  ~InstantRedis() = default;
};

class Conversation {
 public:
  Conversation(const ServiceCommand& command, std::uint64_t seed) : process(command, seed) {}

  // From now on, sessions are opened on `redis`.
  void attach(InstantRedis& redis);
  // Closes the sessions. The process notices nothing.
  void detach();

  // Waits until the process is quiet, and returns what it said. Housekeeping is answered here, as
  // soon as it is first in its connection's line, and is not returned.
  std::vector<Output> listen();
  // Answers every Redis command at once and every charge with a made-up id, and listens, until the
  // process asks no more. False if it never stops. `log` gets the commands that may have written.
  bool serve_instantly(std::vector<RedisCommand>* log = nullptr);

  ConnectionId send_request(HttpMessage request);
  [[nodiscard]] bool has_open_requests() const { return !open_requests_.empty(); }

  redis::Session& session(ConnectionId id);
  // To the first command on that connection that has no answer yet.
  void answer_redis(ConnectionId id, const redis::Reply& reply);
  void push(const redis::Session& subscriber, const redis::Reply& message);
  void answer_gateway(ConnectionId id, HttpMessage response);
  // Breaks a connection to Redis or the gateway.
  void reset(ConnectionId id);

  ServiceProcess process;

 private:
  struct RedisLine {
    std::deque<RedisCommand> unanswered;
    SessionSetup setup;
    redis::Session* session = nullptr;
    bool closed = false;  // By the process. What it sent before that still counts.
  };

  bool take(Output& output);
  bool keep_house(ConnectionId id);
  void answer_first(ConnectionId id, const redis::Reply& reply);

  InstantRedis* redis_ = nullptr;
  KnownScripts scripts_;
  std::map<ConnectionId, RedisLine> lines_;
  std::map<ConnectionId, bool> gateway_calls_;  // Whether the connection is to be kept alive.
  std::set<ConnectionId> open_requests_;
};

}  // namespace idemsim::live
