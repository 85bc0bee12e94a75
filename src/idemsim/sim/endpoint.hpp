// A node of the simulated system: a caller, a server or a store, modelled or real. It takes
// messages, sends replies now or later, names its next deadline, and can crash. Faults are applied
// from outside, by the engine.
#pragma once

#include <cstdint>
#include <string>

#include "idemsim/sim/event_queue.hpp"
#include "idemsim/sim/message.hpp"
#include "idemsim/sim/trace.hpp"

namespace idemsim {

// What faults have done to a node.
struct Condition {
  bool down = false;
  bool paused = false;
  std::uint16_t cut_inbound = 0;
  std::uint16_t cut_outbound = 0;
  std::uint32_t life = 1;
  Duration skew{};

  [[nodiscard]] bool silent() const { return down || paused || cut_outbound > 0; }
};

class Endpoint {
 public:
  // Joins the engine, which it must not outlive.
  Endpoint(Engine& engine, std::string name, Role role);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  virtual ~Endpoint() = default;

  // Forgets the last run. The arena has just been reset.
  virtual void begin_run() {}
  // Lets go of everything that refers to the arena.
  virtual void end_run() {}

  virtual void receive(Message& message) = 0;
  // The connection that carried this call to or from this node has broken.
  virtual void connection_lost(Call& /*call*/) {}

  // Tell the engine with expect_deadline() whenever this may have moved earlier.
  virtual Time next_deadline() { return kNever; }
  virtual void on_deadline() {}

  // condition() already says so when these are called.
  virtual void crash() {}
  virtual void restart() {}
  virtual void resume() {}
  // Another node went down, was paused or was cut off, or came back. See Engine::watch_peers.
  virtual void peer_changed(Endpoint& /*peer*/) {}

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] Role role() const { return role_; }
  [[nodiscard]] const Condition& condition() const { return condition_; }

  // Keeps an event until the node's pause is over.
  void defer(Event& event) { after_pause_.push(event); }

 private:
  friend class Engine;
  friend class NodeFaults;
  friend class Network;

  Engine& engine_;
  Condition condition_;
  NodeId id_;
  Role role_;
  EventList after_pause_;
  EventList after_partition_;
  std::string name_;
};

}  // namespace idemsim
