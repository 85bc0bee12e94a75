// A Redis master as an endpoint: where failover, evict, read-only and its clock's skew strike.
// The store behind it is the model or a real server.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "idemsim/models/key_watcher.hpp"
#include "idemsim/models/redis/store.hpp"
#include "idemsim/models/redis_client.hpp"
#include "idemsim/models/replication.hpp"
#include "idemsim/sim/engine.hpp"

namespace idemsim {

class RedisNode final : public Endpoint, private redis::Listener {
 public:
  RedisNode(Engine& engine, std::string name, std::uint32_t replicas,
            std::unique_ptr<redis::Store> store);

  // Send it a RedisCall with this connection, one at a time. Published messages reach `owner` as
  // RedisPush.
  RedisConnection& connect(Endpoint& owner);
  void disconnect(RedisConnection& connection);

  void begin_run() override;
  void receive(Message& message) override;
  void connection_lost(Call& call) override;
  Time next_deadline() override;
  void on_deadline() override;

  // Outside the simulation, with no faults: for properties of the final state.
  redis::Reply ask(redis::Arguments command);
  // The same on a client's connection, and it may write: for a real process's handshakes.
  redis::Reply execute_now(RedisConnection& connection, redis::Arguments command);
  [[nodiscard]] const std::vector<std::uint32_t>& writes_kept_by_failovers() const {
    return replication_.kept();
  }
  // As PTTL answers.
  std::int64_t time_to_live(std::string_view key);
  std::size_t stored_bytes() { return store_->stored_bytes(engine().clock(*this)); }

 private:
  void key_changed(std::string_view key, redis::Change change) override;
  void pushed(redis::Session& subscriber, redis::Reply message) override;

  void receive_carefully(RedisCall& call);
  bool execute(RedisCall& call);
  void offer_read_only(const RedisCall& call);
  void offer_eviction(const RedisCall& call);
  void offer_failover(const RedisCall& call);
  void note_changes(const Site& cause = {});

  std::unique_ptr<redis::Store> store_;
  Replication replication_;
  KeyWatcher watcher_;
  StateTracker state_;
  const RedisCall* current_ = nullptr;
  std::uint32_t pushes_ = 0;
  bool read_only_ = false;
  bool careful_ = false;
  bool watching_ = false;
};

}  // namespace idemsim
