// The one event loop. It knows endpoints, messages and time, and nothing of coroutines or stores.
// One thread uses an engine, for run after run.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/arena.hpp"
#include "idemsim/sim/endpoint.hpp"
#include "idemsim/sim/event_queue.hpp"
#include "idemsim/sim/history.hpp"
#include "idemsim/sim/injector.hpp"
#include "idemsim/sim/network.hpp"
#include "idemsim/sim/node_faults.hpp"
#include "idemsim/sim/simulator.hpp"
#include "idemsim/sim/state_keys.hpp"

namespace idemsim {

struct EngineOptions {
  Duration latency_min;
  Duration latency_max;
  Duration restart;  // How long a crashed process stays down.
  Duration settle;   // How long a run goes on after the last fault and the last first request.
  std::uint64_t events_max;
};

class Engine {
 public:
  Engine(const EngineOptions& options, const FaultSpecs& specs);

  void begin_run(const RunSpec& spec);
  // Until nothing is pending, settling is over, or the run is stopped.
  void run();
  // Safe to call at any point, and again.
  void end_run();

  [[nodiscard]] Time now() const { return queue_.now(); }
  [[nodiscard]] WallTime clock(const Endpoint& node) const {
    return kWallStart + now().time_since_epoch() + node.condition().skew;
  }
  // A generator that depends only on the seed, the actor and `purpose`.
  [[nodiscard]] Random random(ActorId actor, std::uint64_t purpose) const {
    return Random((salt_ ^ raw(actor)) + purpose * 0xd1342543de82ef95);
  }

  void schedule(Duration delay, Event& event) { queue_.schedule(delay, event); }
  // An event that calls `action`, which may capture only references and plain values.
  template <class Action>
  Event& event(Action action) {
    struct ActionEvent final : Event {
      explicit ActionEvent(Action what) : action(what) {}
      void fire(Engine& /*engine*/) override { action(); }
      Action action;
    };
    return arena.make<ActionEvent>(action);
  }
  template <class Action>
  void after(Duration delay, Action action) {
    schedule(delay, event(action));
  }

  [[gnu::always_inline]] void send(Message& message) {
    message.sent = now();
    if (states_ != nullptr) [[unlikely]] {
      states_->sent(message);
    }
    const std::uint64_t leg = std::uint64_t{message.site.step} << 1 | (message.is_reply ? 1U : 0U);
    const Duration spread(random(message.site.actor->id, leg).below(latency_values_));
    queue_.schedule(options_.latency_min + spread, message);
  }
  void reply(Message& message) {
    std::swap(message.from, message.to);
    message.is_reply = true;
    message.stage = Message::Stage::kSent;
    send(message);
  }
  void deliver(Message& message) {
    if (watched_ || nodes.troubled() ||
        !(faults.armed() & Network::faults_on(message.link)).empty()) {
      network_.admit(message);
    } else {
      hand_over(message);
    }
  }

  // From now on the engine asks `node` for its next deadline.
  void keep_time_for(Endpoint& node) { timed_.push_back(&node); }
  // The first of any node's, or kNever.
  [[nodiscard]] Time next_deadline() const;
  void expect_deadline(Time time) {
    if (time < alarm_) alarm_ = time;
  }

  // Settling begins when the last disturbance has ended: a fault, or a caller's first requests.
  void begin_disturbance() { ++disturbances_; }
  void end_disturbance();
  void postpone_settling() { calm_since_ = now(); }
  [[nodiscard]] bool calm() const { return disturbances_ == 0 && !faults.holding(); }
  // The earliest time at which the run could end.
  [[nodiscard]] Time settled_at() const { return (calm() ? calm_since_ : now()) + options_.settle; }

  // Called when a lease runs out, which is when a waiting user's retry can do harm.
  std::function<void()> on_expiry = [] {};
  // Called when a fault that lasts has ended.
  std::function<void()> on_release = [] {};

  // The stores and servers report these, and a strategy cannot.
  void record_effect(const Endpoint& store, const Message& cause, EffectEntry effect);
  void record_response(const Endpoint& server, const Actor& actor, ResponseEntry response);
  void request_began(OperationId operation);
  void request_ended(OperationId operation) { --history[operation].running; }

  // Ends the run because the strategy's own code is at fault.
  void stop_on_defect(std::string_view kind, const Endpoint& node, const Actor* actor,
                      std::string headline);

  [[nodiscard]] bool tracing() const { return trace_ != nullptr; }
  [[nodiscard]] Trace* trace() const { return trace_; }
  // Tracing must be on for these two.
  [[nodiscard]] RecordIndex next_record() const {
    return static_cast<RecordIndex>(trace_->records.size());
  }
  Record& record(Record::Kind kind, const Endpoint& node, const Actor* actor, std::string text);

  // Null unless the search wants to know which states the run comes to.
  [[nodiscard]] StateKeys* states() const { return states_; }
  // For a model with state that no step or write shows. The search then merges no more plans.
  void keep_hidden_state() const {
    if (states_ != nullptr) states_->go_blind();
  }
  [[nodiscard]] std::size_t node_count() const { return endpoints_.size(); }

  Arena arena;
  History history;
  Injector faults;
  NodeFaults nodes;
  RunResult result;

 private:
  friend class Endpoint;
  friend class Network;

  void absorb(std::uint64_t value) {
    result.digest = (std::rotl(result.digest, 23) ^ value) * 0x9e3779b97f4a7c15;
  }
  void hand_over(Message& message) {
    ++result.messages;
    absorb(raw(message.site.actor->id) +
           static_cast<std::uint64_t>(now().time_since_epoch().count()));
    message.to->receive(message);
  }
  bool ring(Time next_event);
  void stop();

  EngineOptions options_;
  std::uint32_t latency_values_;
  Network network_;
  std::uint64_t salt_ = 0;
  std::uint64_t events_max_ = 0;
  Trace* trace_ = nullptr;
  StateKeys* states_ = nullptr;
  // No hold ends and no deadline passes before this. Both come before the events of their
  // millisecond.
  Time alarm_ = kNever;
  Time calm_since_{};
  std::uint32_t disturbances_ = 0;
  bool watched_ = false;  // By a trace or by `states_`.
  bool running_ = false;
  bool stopped_ = false;
  std::vector<Endpoint*> endpoints_;
  std::vector<Endpoint*> timed_;
  EventQueue queue_;
};

}  // namespace idemsim
