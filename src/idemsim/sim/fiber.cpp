#include "idemsim/sim/fiber.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr Failure kTimedOut{Failure::Kind::kTimeout, "timed out", {}};
constexpr Failure kPoolExhausted{Failure::Kind::kTimeout, "no free connection in the pool", {}};
constexpr Failure kInterrupted{Failure::Kind::kCancelled, "interrupted", {}};

// A refusal by a model is the user's to see, and is no finding about the strategy.
std::string describe_exception(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    return quoted_text(error.what());
  } catch (...) {
    return "something that is not a std::exception";
  }
}

}  // namespace

Fiber::Fiber(Process& process, Kind kind, const Actor& actor)
    : engine_(process.engine()), process_(process), actor_(actor), kind_(kind) {}

template <class Action>
Event& Fiber::continuation(Action action) {
  struct Continuation final : Event {
    Continuation(Fiber& owner, Action what) : fiber(owner), ticket(owner.ticket_), action(what) {}
    void fire(Engine& /*engine*/) override {
      if (ticket != fiber.ticket_) return;
      if (fiber.process_.condition().paused) return fiber.process_.defer(*this);
      ++fiber.ticket_;
      action();
    }
    Fiber& fiber;
    std::uint32_t ticket;
    Action action;
  };
  return engine_.arena.make<Continuation>(*this, action);
}

void Fiber::start(Frame& root) {
  top = root_ = &root;
  next_ = std::exchange(process_.fibers_, this);
  if (next_ != nullptr) next_->previous_ = this;
  if (kind_ == Kind::kHandler) {
    run();
  } else {
    engine_.schedule(Duration(0), continuation([this] { run(); }));
  }
}

void Fiber::run() {
  running = this;
  do {
    ready = false;
    top->resume();
  } while (ready);
  running = nullptr;
  if (outgoing_ != nullptr && !doomed_) [[likely]] {
    issue(*std::exchange(outgoing_, nullptr));
  } else if (top == nullptr) {
    finish();
  } else if (doomed_) {
    kill();
  }
}

void Fiber::finish() {
  if (root_->exception) [[unlikely]] {
    const std::string what = describe_exception(root_->exception);
    engine_.stop_on_defect(kException, process_, &actor_,
                           fmt::format("{} threw {}", path_of(actor_), what));
    return kill();
  }
  on_return(*root_);
  end(true);
}

void Fiber::kill() {
  if (running == this) {
    doomed_ = true;
  } else if (alive()) {
    end(false);
  }
}

void Fiber::end(bool returned) {
  ++ticket_;
  awaited_ = nullptr;
  (previous_ != nullptr ? previous_->next_ : process_.fibers_) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
  std::exchange(root_, nullptr)->destroy();
  on_end(returned);
  // A handler has one more step, its response.
  if (kind_ != Kind::kHandler) report_end();
}

void Fiber::fail(const Failure& why) {
  awaited_ = nullptr;
  learn(raw(why.kind));
  unwind(why);
  ready ? run() : finish();
}

void Fiber::report_step(const Site& site) { engine_.states()->stepped(site, process_); }

void Fiber::check_for_endless_loop() {
  idle_since_step_ = step_;
  // A relay may be busy for as long as callers are.
  const bool may_wait = engine_.faults.holding() || (kind_ != Kind::kHandler && !engine_.calm());
  if (may_wait && time_has_moved()) return;
  if (std::exchange(has_waited_, false) && ++extensions_ < 10) return;
  engine_.stop_on_defect(
      kEndlessLoop, process_, &actor_,
      fmt::format("{} took {} without ending", path_of(actor_), counted(step_ - 1, "step")));
}

[[gnu::always_inline]] inline void Fiber::issue(Call& call) {
  call.from = &process_;
  call.fiber = this;
  call.site = take_site(engine_.faults.aimed() ? call.signature() : 0);
  engine_.faults.armed_at_step(call.business).empty() ? send(call) : send_carefully(call);
}

void Fiber::send_carefully(Call& call) {
  if (interrupted(call.site, call.business, continuation([this, &call] { send(call); }))) return;
  if (cancelled(call.site, Point::kBefore, call.business)) return;
  send(call);
  cancelled(call.site, Point::kRequest, call.business);
}

[[gnu::always_inline]] inline void Fiber::send(Call& call) {
  awaited_ = &call;
  ++engine_.result.round_trips;
  engine_.send(call);
  if (call.timeout > Duration(0)) [[unlikely]] {
    start_timeout(call);
  }
}

void Fiber::start_timeout(Call& call) {
  engine_.schedule(call.timeout, continuation([this, &call] {
                     if (engine_.tracing()) {
                       engine_.record(Record::Kind::kDeadline, process_, &actor_,
                                      "call timed out after " + to_text(call.timeout));
                     }
                     engine_.faults.observed(call.site);
                     fail(kTimedOut);
                   }));
}

void Fiber::on_reply(Call& call) {
  if (awaited_ != &call) return;
  awaited_ = nullptr;
  ++ticket_;
  call.answered = true;
  call.failure == nullptr ? run() : fail(*call.failure);
}

bool Fiber::interrupted(const Site& site, bool business, Event& then) {
  const FaultKinds armed = engine_.faults.armed_at_step(business);
  if (engine_.nodes.interrupt(process_, site, armed, then)) return true;
  return kind_ != Kind::kHelper && armed.has(FaultKind::kStall) &&
         engine_.nodes.stall(process_, site, then);
}

bool Fiber::cancelled(const Site& site, Point point, bool business) {
  if (kind_ == Kind::kHelper || !engine_.faults.armed_at_step(business).has(FaultKind::kCancel)) {
    return false;
  }
  Strike* strike = engine_.faults.offer(FaultKind::kCancel, site, point);
  if (strike == nullptr) return false;
  if (engine_.tracing()) {
    const std::string_view when = point == Point::kRequest ? " while awaiting a reply" : "";
    engine_.faults.describe(
        *strike, process_, fmt::format("handler interrupted{}", when),
        fmt::format("a handler on {} was interrupted{}", process_.name(), when));
  }
  ++ticket_;
  awaited_ = nullptr;
  engine_.schedule(Duration(0), continuation([this] { fail(kInterrupted); }));
  return true;
}

bool Fiber::begin_wait() {
  timed_out_ = false;
  has_waited_ = true;
  return !cancelled(take_site(0), Point::kBefore, false);
}

void Fiber::sleep(Duration duration) {
  if (!begin_wait()) return;
  if (kind_ != Kind::kHandler && duration > Duration(0)) idle_since_step_ = step_;
  engine_.schedule(std::clamp(duration, Duration(0), kDurationMax),
                   continuation([this] { run(); }));
}

void Fiber::wait(Signal& signal, Duration timeout) {
  if (!begin_wait()) return;
  signal.enqueue(*this, nullptr, nullptr);
  if (timeout >= kDurationMax) return;
  engine_.schedule(std::max(timeout, Duration(0)), continuation([this] {
                     timed_out_ = true;
                     learn(raw(Failure::Kind::kTimeout));
                     run();
                   }));
}

void Fiber::call_through(Signal& pool, Duration patience, bool& granted, Call& call) {
  if (engine_.tracing())
    engine_.record(Record::Kind::kNote, process_, &actor_, "waits for a free connection");
  pool.enqueue(*this, &call, &granted);
  engine_.schedule(patience, continuation([this] { fail(kPoolExhausted); }));
}

void Signal::enqueue(Fiber& fiber, Call* then, bool* granted) {
  auto& waiter =
      fiber.engine_.arena.make<Waiter>(Waiter{&fiber, fiber.ticket_, then, granted, nullptr});
  (first_ != nullptr ? last_->next : first_) = &waiter;
  last_ = &waiter;
}

bool Signal::wake_one() {
  while (first_ != nullptr) {
    const Waiter& waiter = *std::exchange(first_, first_->next);
    Fiber& fiber = *waiter.fiber;
    if (waiter.ticket != fiber.ticket_) continue;
    ++fiber.ticket_;
    if (waiter.granted != nullptr) *waiter.granted = true;
    fiber.engine_.schedule(Duration(0), fiber.continuation([&fiber, then = waiter.then] {
      then != nullptr ? fiber.issue(*then) : fiber.run();
    }));
    return true;
  }
  return false;
}

}  // namespace idemsim
