// Which of a Redis master's writes could still be lost, and WAIT.
//
// Replication is asynchronous and the stalest replica may be the one promoted, so a write is safe
// only once WAIT has heard from every replica. Replicas therefore hold no data here, only offsets.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "idemsim/models/redis_client.hpp"

namespace idemsim {

class Replication {
 public:
  Replication(Endpoint& master, std::uint32_t replicas);

  void begin_run();
  [[nodiscard]] bool has_replicas() const { return !replicas_.empty(); }

  void wrote(RedisConnection& connection);
  // How many of the latest writes a failover could lose now.
  [[nodiscard]] std::uint32_t losable(Duration age_max) const;
  // Returns how many writes remain.
  std::uint32_t lose(std::uint32_t count);

  [[nodiscard]] const std::vector<std::uint32_t>& kept() const { return kept_; }

  static bool is_wait(const RedisCall& call) {
    const std::string_view name = call.command[0];
    return name.size() == 4 && (name[0] | 0x20) == 'w' && (name[1] | 0x20) == 'a' &&
           (name[2] | 0x20) == 'i' && (name[3] | 0x20) == 't';
  }
  void wait(RedisCall& call);
  void on_acknowledgement(Message& message);

 private:
  struct Waiting;
  class Probe;

  void probe(Waiting& waiting, std::uint32_t replica);
  [[nodiscard]] bool survives(std::uint32_t write, std::uint32_t failovers_before) const;
  [[nodiscard]] std::int64_t confirmed(const RedisConnection& connection) const;
  void answer(Waiting& waiting);

  Endpoint& master_;
  std::vector<std::unique_ptr<Endpoint>> replicas_;
  std::vector<std::uint32_t> acknowledged_;  // By replica.
  std::vector<Time> write_times_;
  std::vector<std::uint32_t> kept_;  // By failover.
};

}  // namespace idemsim
