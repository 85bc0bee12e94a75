// Faults that strike a whole node. They change its Condition; the node only reacts.
#pragma once

#include <vector>

#include "idemsim/sim/endpoint.hpp"
#include "idemsim/sim/injector.hpp"

namespace idemsim {

class NodeFaults {
 public:
  NodeFaults(Engine& engine, Duration restart) : engine_(engine), restart_(restart) {}

  void begin_run();
  // Whether any node has been paused, cut off or down in this run.
  [[nodiscard]] bool troubled() const { return !troubled_.empty(); }

  // Offers a crash and then a pause at a step of `node`. If it is paused, `then` is the first thing
  // to fire afterwards. Returns whether either struck.
  bool interrupt(Endpoint& node, const Site& site, FaultKinds armed, Event& then);
  // Offers a stall of one handler at its step. Returns whether it struck; `then` ends it.
  bool stall(Endpoint& node, const Site& site, Event& then);
  void cut(Strike& strike, Endpoint& node, bool inbound, bool outbound);

  // Reads the node's own clock, which may jump first.
  WallTime read_clock(Endpoint& node, const Site& site);
  // Only lets it jump: forward or back by any amount. Returns whether it did.
  bool offer_skew(Endpoint& node, const Site& site, std::uint32_t earlier_readings = 0);

  // `watcher` gets peer_changed() from now on.
  void watch_peers(Endpoint& watcher) { watchers_.push_back(&watcher); }

 private:
  void crash(Strike& strike, Endpoint& node);
  void pause(Strike& strike, Endpoint& node, Event& then);
  void announce(Endpoint& node);

  Engine& engine_;
  Duration restart_;
  std::vector<Endpoint*> troubled_;
  std::vector<Endpoint*> watchers_;
  std::vector<WallTime> readings_;
};

}  // namespace idemsim
