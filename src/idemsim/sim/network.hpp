// Carries messages, and is where drop, duplicate, delay, reset and partition strike.
#pragma once

#include <cstdint>

#include "idemsim/sim/endpoint.hpp"
#include "idemsim/sim/injector.hpp"
#include "idemsim/sim/message.hpp"

namespace idemsim {

// The careful path of a message's arrival. The engine takes it only when something could happen.
class Network {
 public:
  explicit Network(Engine& engine) : engine_(engine) {}

  static constexpr FaultKinds faults_on(Link link) {
    using enum FaultKind;
    if (link == Link::kLossy) return {kDrop, kDuplicate, kDelay, kPartition};
    return link == Link::kCall ? FaultKinds{kReset, kDelay, kPartition}
                               : FaultKinds{kDelay, kPartition};
  }

  // Hands the message over, unless it is lost or held.
  [[gnu::noinline]] void admit(Message& message);

 private:
  bool survives_faults(Message& message);
  [[gnu::noinline]] void record_drop(Strike& strike, Message& message);
  [[gnu::noinline]] void duplicate(Strike& strike, Message& message);
  bool resets(Call& call, Point point);
  void partition(Message& message, Point point);
  bool delays(Message& message, Point point);
  void hold(Strike& strike, Message& message);
  bool reaches_receiver(Message& message);
  [[gnu::noinline]] void record(Message& message, bool lost);

  Engine& engine_;
};

}  // namespace idemsim
