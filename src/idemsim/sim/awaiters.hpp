// The steps that a task can await.
#pragma once

#include <coroutine>

#include "idemsim/sim/fiber.hpp"

namespace idemsim {

// `co_await` of a call. Nothing is sent until it is awaited.
template <class Derived, class CallType>
class CallAwaiter {
 public:
  // Fails with Failure::Kind::kTimeout after this long, and drops the connection. The call may
  // still be applied.
  Derived within(Duration timeout) && {
    call_->timeout = timeout;
    return static_cast<Derived&&>(*this);
  }

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> /*task*/) {
    static_cast<Derived*>(this)->start(Fiber::current());
  }

 private:
  friend Derived;

  explicit CallAwaiter(CallType& call) : call_(&call) {}
  void start(Fiber& fiber) { fiber.call(*call_); }

  CallType* call_;
};

// `co_await` of a sleep.
class [[nodiscard]] Sleep {
 public:
  explicit Sleep(Duration duration) : duration_(duration) {}

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> /*task*/) const { Fiber::current().sleep(duration_); }
  static void await_resume() {}

 private:
  Duration duration_;
};

// `co_await` of a signal. Gives false if the timeout passed first.
class [[nodiscard]] Wait {
 public:
  Wait(Signal& signal, Duration timeout) : signal_(&signal), timeout_(timeout) {}

  bool await_ready() { return signal_->try_take(); }
  void await_suspend(std::coroutine_handle<> /*task*/) {
    fiber_ = &Fiber::current();
    fiber_->wait(*signal_, timeout_);
  }
  bool await_resume() const { return fiber_ == nullptr || !fiber_->timed_out(); }

 private:
  Signal* signal_;
  Duration timeout_;
  Fiber* fiber_ = nullptr;
};

// `co_await` of a failure: Java's `throw`.
class [[nodiscard]] Raise {
 public:
  explicit Raise(const Failure& failure) : failure_(&failure) {}

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> /*task*/) const {
    TaskStack::running->unwind(*failure_);
  }
  static void await_resume() {}

 private:
  const Failure* failure_;
};

}  // namespace idemsim
