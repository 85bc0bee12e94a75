// A handler or a background task on a process: a stack of tasks that takes one step at a time.
// Between any two steps is where pause, stall, crash and cancel strike.
#pragma once

#include <cstdint>

#include "idemsim/sim/engine.hpp"
#include "idemsim/sim/task.hpp"

namespace idemsim {

class Process;
class Signal;

// It lives in the arena, so what arrives after its end can still look at it.
class Fiber : public TaskStack {
 public:
  enum class Kind : std::uint8_t {
    kHandler,
    kBackground,
    // A timer or callback of the process. Stall and cancel, which strike threads of work, spare it.
    kHelper,
  };
  // A handler that takes this many steps with no fault open and no answer is in an endless loop.
  // One that sleeps or waits in between may take ten times as many.
  static constexpr std::uint32_t kStepsMax = 10'000;

  Fiber(Process& process, Kind kind, const Actor& actor);

  static Fiber& current() { return static_cast<Fiber&>(*running); }

  // Takes over `root`. A handler runs at once, and any other kind as an event of its own.
  void start(Frame& root);
  // Destroys its tasks. No cleanup runs but destructors.
  void kill();

  // Each of these is a step, taken once the current task has suspended.
  void call(Call& call) { outgoing_ = &call; }
  // First waits for one of `pool`'s permits, sets `granted`, and fails after `patience`.
  void call_through(Signal& pool, Duration patience, bool& granted, Call& call);
  void sleep(Duration duration);
  void wait(Signal& signal, Duration timeout);
  [[nodiscard]] bool timed_out() const { return timed_out_; }

  // A step that does not suspend, such as reading the clock.
  [[gnu::always_inline]] Site take_site(std::uint64_t signature) {
    if (++step_ - idle_since_step_ > kStepsMax) [[unlikely]] {
      check_for_endless_loop();
    }
    if (!engine_.faults.aimed()) return {&actor_, step_, 0};
    if (engine_.faults.holding() && time_has_moved()) idle_since_step_ = step_;
    const Site site = seen_.site(actor_, step_, engine_.faults.epoch(), signature);
    if (engine_.states() != nullptr) report_step(site);
    return site;
  }
  // The last step's number, for a fault that is no step of its own.
  [[nodiscard]] Site last_site() const { return {&actor_, step_, seen_.hash(), 1}; }
  void on_reply(Call& call);
  // See StateKeys::learned.
  void learn(std::uint64_t fact) const {
    if (StateKeys* states = engine_.states()) states->learned(actor_, fact);
  }
  void learn(Duration fact) const { learn(static_cast<std::uint64_t>(fact.count())); }

  [[nodiscard]] Process& process() const { return process_; }
  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Actor& actor() const { return actor_; }
  [[nodiscard]] bool alive() const { return root_ != nullptr; }
  [[nodiscard]] Kind kind() const { return kind_; }

 protected:
  ~Fiber() = default;

  // The root task has returned, or `failure` is set. The root is destroyed afterwards.
  virtual void on_return(Frame& root) = 0;
  // Its tasks are gone, because it returned or was killed.
  virtual void on_end(bool returned) = 0;
  // Offers the faults that strike before a step. If one does, `then` takes the step later, if ever.
  bool interrupted(const Site& site, bool business, Event& then);
  // It will take no more steps.
  void report_end() const {
    if (StateKeys* states = engine_.states()) states->ended(actor_);
  }

 private:
  friend class Process;
  friend class Signal;

  void run();
  [[gnu::noinline]] void finish();
  void end(bool returned);
  void fail(const Failure& why);
  void issue(Call& call);
  void send(Call& call);
  [[gnu::noinline]] void send_carefully(Call& call);
  [[gnu::noinline]] void start_timeout(Call& call);
  bool cancelled(const Site& site, Point point, bool business);
  bool begin_wait();
  void check_for_endless_loop();
  void report_step(const Site& site);
  // Since the last call. A loop in which it has not can wait for no fault to end.
  bool time_has_moved() { return std::exchange(time_seen_, engine_.now()) != engine_.now(); }
  // An event that runs `action` unless the fiber has moved on, and not while the process is paused.
  template <class Action>
  Event& continuation(Action action);

  Engine& engine_;
  Process& process_;
  Actor actor_;
  Frame* root_ = nullptr;
  Call* outgoing_ = nullptr;
  Call* awaited_ = nullptr;
  Fiber* previous_ = nullptr;
  Fiber* next_ = nullptr;
  Time time_seen_ = kNever;
  std::uint32_t step_ = 0;
  // Changes whenever a wait ends, which makes the other ways of ending it stale.
  std::uint32_t ticket_ = 0;
  std::uint32_t idle_since_step_ = 0;
  SeenStates seen_;
  Kind kind_;
  std::uint8_t extensions_ = 0;
  bool has_waited_ = false;
  bool doomed_ = false;
  bool timed_out_ = false;
};

// A semaphore for the tasks of one process. Waiters are served in order.
class Signal {
 public:
  explicit Signal(std::uint32_t permits = 0) : permits_(permits) {}

  bool try_take() {
    if (permits_ == 0) return false;
    --permits_;
    return true;
  }
  // Wakes one waiter or, with none, leaves a permit for the next.
  void notify() {
    if (first_ == nullptr || !wake_one()) ++permits_;
  }
  // Wakes every waiter, and leaves nothing.
  void notify_all() {
    while (first_ != nullptr) wake_one();
  }
  [[nodiscard]] std::uint32_t permits() const { return permits_; }

 private:
  friend class Fiber;

  struct Waiter {
    Fiber* fiber;
    std::uint32_t ticket;
    Call* then;
    bool* granted;
    Waiter* next;
  };

  void enqueue(Fiber& fiber, Call* then, bool* granted);
  bool wake_one();

  std::uint32_t permits_;
  Waiter* first_ = nullptr;
  Waiter* last_ = nullptr;
};

// A node that runs fibers.
class Process : public Endpoint {
 public:
  using Endpoint::Endpoint;

  void end_run() override { kill_fibers(); }
  void crash() override { kill_fibers(); }

 private:
  friend class Fiber;

  void kill_fibers() {
    while (fibers_ != nullptr) fibers_->kill();
  }

  Fiber* fibers_ = nullptr;
};

}  // namespace idemsim
