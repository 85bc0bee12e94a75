// Tells when two plans have brought a run to the same state, so that an exhaustive search goes on
// from it once. A coroutine cannot be hashed, but it is a function of what it has been told. So a
// task stands for its steps and the writes that came before each, and a store for its writes and
// the tasks that made them, as in CHESS's happens-before graphs (Musuvathi and Qadeer, 2007).
#pragma once

#include <cstdint>
#include <vector>

#include "idemsim/sim/endpoint.hpp"
#include "idemsim/sim/injector.hpp"

namespace idemsim {

// What two states must have in common to count as one.
enum class Merging : std::uint8_t {
  kNone,
  // All but exact timing, which attempt or server plays which part, and how many over two are
  // alike.
  kSameHistory,
  // The struck tasks' steps, and which writes have happened. It can lose a rare race.
  kSameStep,
};

// Stands for a state and the decision taken in it.
enum class StateKey : std::uint64_t { kUnique = UINT64_MAX };

class StateKeys {
 public:
  explicit StateKeys(Merging merging) : merging_(merging) {}

  [[nodiscard]] StateKey key_of(const Offer& offer);
  // Of ending the run's `fault`-th fault now.
  [[nodiscard]] StateKey key_of_end(std::size_t fault);
  // Stands for the task that the offer would strike. Runs seldom meet once these have differed.
  [[nodiscard]] std::uint64_t victim_of(const Offer& offer);
  [[nodiscard]] std::size_t open_holds() const { return holds_.size(); }
  [[nodiscard]] bool blind() const { return blind_; }

  // The rest is how a run reports what happens in it.
  void begin_run(const Engine& engine);
  // The run has state that no step or write shows, so from now on its keys are unique.
  void go_blind() { blind_ = true; }

  // It can share variables with its parent, so the two are a family with one history.
  void spawned(const Actor& child);
  void stepped(const Site& site, const Endpoint& process);
  // The task has been told something by other means than a reply, such as the time.
  void learned(const Actor& actor, std::uint64_t fact);
  void caller_timed_out(ActorId attempt);
  void ended(const Actor& actor);

  void sent(const Message& message);
  void arriving(const Message& message);
  // The arriving message or a copy of it: by a pause or a partition of `node` or, with none, by a
  // fault of its own.
  void held(const Message& message, const Endpoint* node = nullptr);

  // The next three are about this store, or the one that the last message came to or from.
  void deadline_at(const Endpoint& store) { store_ = store.id(); }
  void read(const Site& site);
  void wrote(const Site& site);
  void expired();

  void struck(const Strike& strike);
  void hold_began(const Strike& strike) { holds_.push_back(&strike); }
  // As soon as its end is decided, which is a millisecond early.
  void hold_ends(const Strike& strike) { std::erase(holds_, &strike); }

 private:
  struct Task {
    const Actor* actor;
    const Endpoint* process = nullptr;
    const Call* call = nullptr;  // Of this step, once it has arrived.
    std::size_t family = 0;
    std::uint64_t step = 0;  // What it is doing, and how far that has come.
    std::uint32_t step_number = 0;
    bool caller_left = false;
  };
  struct Underway {
    const Message* message;
    const Endpoint* held_by;
    std::uint64_t sender_history;
  };

  Task* find(const Actor* actor);
  Task& find_or_add(const Actor& actor);
  Task* at_step(const Site& site);
  void note(const Task& task, std::uint64_t fact);
  [[nodiscard]] std::uint64_t history_of(const Task* task) const {
    return task != nullptr ? family_histories_[task->family] : 0;
  }
  void see_store(const Site& site, bool wrote);
  void write(std::uint64_t action, std::uint64_t writer_history = 0);

  [[nodiscard]] std::uint64_t state(const Actor* acting);
  [[nodiscard]] std::uint64_t stores() const;
  [[nodiscard]] std::uint64_t tasks(const Actor* acting);
  [[nodiscard]] std::uint64_t messages();
  [[nodiscard]] std::uint64_t open_faults() const;
  [[nodiscard]] std::uint64_t outcome();
  [[nodiscard]] std::uint64_t with_neighbours(const Task& task);
  [[nodiscard]] std::uint64_t describe(const Task& task) const;
  [[nodiscard]] std::uint64_t faults_on(const Endpoint& node) const;
  [[nodiscard]] std::uint64_t faults_on(const Actor* actor) const;
  [[nodiscard]] std::uint64_t limit_of(const Strike& hold) const;
  std::uint64_t take_parts(std::size_t copies_max);
  [[nodiscard]] bool by_history() const { return merging_ == Merging::kSameHistory; }

  Merging merging_;
  const Engine* engine_ = nullptr;
  std::vector<Task> tasks_;
  std::vector<std::uint64_t> family_histories_;
  std::vector<Underway> underway_;
  std::vector<const Strike*> holds_;
  const Strike* ending_ = nullptr;  // While the key of its end is worked out.
  const Actor* last_seen_by_store_ = nullptr;
  std::uint64_t sender_history_ = 0;  // Of the last message to arrive.
  NodeId store_{};
  std::vector<std::uint64_t> store_histories_;  // By NodeId.
  std::vector<std::uint64_t> writes_;           // Each action once, the latest last.
  Time last_write_{};
  bool blind_ = false;
  std::vector<std::uint64_t> parts_;
};

}  // namespace idemsim
