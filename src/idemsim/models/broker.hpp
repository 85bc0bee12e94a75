// RocketMQ's broker with its classic push consumers, in clustering mode with a concurrent listener.
//
// Every server is a consumer. One topic carries callers' requests and one a strategy's own events.
// A queue's committed offset is its lowest unfinished message, so after a crash or a rebalance
// everything from there on is delivered again, finished or not. The broker itself loses nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "idemsim/models/options.hpp"
#include "idemsim/models/request_message.hpp"

namespace idemsim {

struct Cluster;

// The longest that a message can take to go through all its redeliveries.
Duration longest_redelivery(const BrokerOptions& options);

class Broker final : public Endpoint {
 public:
  Broker(Cluster& cluster, const BrokerOptions& options);

  void begin_run() override;
  void receive(Message& message) override;
  void peer_changed(Endpoint& peer) override;

 private:
  struct Stored;
  struct Entry;
  class Delivery;

  struct Queue {
    std::vector<Entry*> log;
    std::size_t committed = 0;
    std::size_t lowest_unfinished = 0;  // As its owner knows it.
    Endpoint* owner = nullptr;
    std::uint32_t generation = 0;
    bool commit_pending = false;
  };

  struct Member {
    bool present = true;
    Time silent_since = kNever;
  };

  void store(const Site& cause, std::uint32_t number, const Request& request,
             RequestMessage::Purpose purpose);
  void append(Stored& message, std::uint32_t retries);
  void deliver(Queue& queue, Entry& entry);
  void on_result(Delivery& delivery);
  void send_back(Entry& entry, std::uint32_t level);
  void finish(Queue& queue, Entry& entry);
  void commit_later(Queue& queue);
  void set_presence(std::size_t server, bool present);
  void rebalance();
  void note(const Actor* actor, std::string text);

  Cluster& cluster_;
  const BrokerOptions& options_;
  std::vector<Queue> queues_;  // The requests' and then the events'.
  std::vector<Member> members_;
};

}  // namespace idemsim
