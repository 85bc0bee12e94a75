// The coroutine type of strategies, and failures as values.
//
// A failed call unwinds its task like an exception, running destructors, up to the nearest
// attempt(). With none, the handler answers with a retryable error.
//
//   Result<redis::Reply> reply = co_await attempt(ctx.redis.call("GET", key));
//   co_return co_await finally(do_work(ctx), ctx.redis.call("DEL", lock));
#pragma once

#include <coroutine>
#include <cstddef>
#include <exception>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>
#include <variant>

#include "idemsim/sim/frame_pool.hpp"
#include "idemsim/sim/message.hpp"

namespace idemsim {

struct Frame;

// g++ 12.2 puts the condition of `if (co_await ...)` in front of the frame's header when the
// coroutine has no local variable, and resuming such a frame crashes.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
inline constexpr bool kFramesCanBeMisplaced = true;
#else
inline constexpr bool kFramesCanBeMisplaced = false;
#endif
// Throws InputError.
[[noreturn]] void refuse_misplaced_frame(std::source_location coroutine);

// A chain of tasks. They resume one another through a trampoline in Fiber, because symmetric
// transfer overflows the machine's stack on g++ 12 without optimisation.
struct TaskStack {
  Frame* top = nullptr;
  bool ready = false;  // `top` wants to run now.
  const Failure* failure = nullptr;

  void unwind(const Failure& why);
};

struct Frame {
  static void* operator new(std::size_t size) {  // NOLINT
    void* frame = FramePool::allocate(size);
    if constexpr (kFramesCanBeMisplaced) newest = frame;
    return frame;
  }
  static void operator delete(void* frame, std::size_t size) { FramePool::release(frame, size); }

  struct Return {
    static bool await_ready() noexcept { return false; }
    template <class Promise>
    static void await_suspend(std::coroutine_handle<Promise> task) noexcept {
      Frame& frame = task.promise();
      frame.stack->top = frame.parent;
      frame.stack->ready = frame.parent != nullptr;
    }
    static void await_resume() noexcept {}
  };

  static std::suspend_always initial_suspend() noexcept { return {}; }
  static Return final_suspend() noexcept { return {}; }
  void unhandled_exception() noexcept { exception = std::current_exception(); }

  TaskStack* stack = nullptr;
  Frame* parent = nullptr;
  std::coroutine_handle<> handle;
  std::exception_ptr exception;
  bool catching = false;

  static inline constinit thread_local const void* newest = nullptr;
};

inline void TaskStack::unwind(const Failure& why) {
  failure = &why;
  while (top != nullptr && !top->catching) top = top->parent;
  ready = top != nullptr;
}

template <class T>
struct ValueFrame : Frame {
  void return_value(T result) { value.emplace(std::move(result)); }
  std::optional<T> value;
};

template <>
struct ValueFrame<void> : Frame {
  static void return_void() {}
};

// Starts when it is awaited.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : ValueFrame<T> {
    Task get_return_object(std::source_location coroutine = std::source_location::current()) {
      this->handle = std::coroutine_handle<promise_type>::from_promise(*this);
      if (kFramesCanBeMisplaced && this->handle.address() != Frame::newest) [[unlikely]] {
        refuse_misplaced_frame(coroutine);
      }
      return Task(this);
    }
  };

  Task(Task&& other) noexcept : frame_(other.release()) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (frame_ != nullptr) frame_->handle.destroy();
  }

  static bool await_ready() { return false; }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) {
    Frame& parent = caller.promise();
    frame_->stack = parent.stack;
    frame_->parent = &parent;
    parent.stack->top = frame_;
    parent.stack->ready = true;
  }
  T await_resume() {
    if (frame_->exception) [[unlikely]] {
      std::rethrow_exception(frame_->exception);
    }
    if constexpr (!std::is_void_v<T>) return std::move(*frame_->value);
  }

  ValueFrame<T>* release() { return std::exchange(frame_, nullptr); }

 private:
  explicit Task(ValueFrame<T>* frame) : frame_(frame) {}

  ValueFrame<T>* frame_;
};

// A value, or why there is none. Awaiting it gives the value or passes the failure on.
template <class T>
class Result {
 public:
  using Value = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

  explicit Result(Value value) : value_(std::move(value)) {}
  explicit Result(const Failure* failure) : failure_(failure) {}

  [[nodiscard]] bool ok() const { return failure_ == nullptr; }
  // Throw std::bad_optional_access after a failure.
  Value& operator*() { return value_.value(); }
  Value* operator->() { return &value_.value(); }
  // Only when it is not ok(). It lives until the run ends.
  [[nodiscard]] const Failure& failure() const { return *failure_; }
  [[nodiscard]] bool failed_with(Failure::Kind kind) const {
    return !ok() && failure_->kind == kind;
  }
  [[nodiscard]] bool failed_with(std::string_view code) const {
    return !ok() && failure_->code == code;
  }

  [[nodiscard]] bool await_ready() const { return ok(); }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) const {
    caller.promise().stack->unwind(*failure_);
  }
  T await_resume() {
    if constexpr (!std::is_void_v<T>) return std::move(*value_);
  }

 private:
  std::optional<Value> value_;
  const Failure* failure_ = nullptr;
};

template <class Awaitable>
using AwaitedType = std::remove_cvref_t<decltype(std::declval<Awaitable&>().await_resume())>;

template <class Awaitable>
class [[nodiscard]] Attempt {
 public:
  using T = AwaitedType<Awaitable>;

  explicit Attempt(Awaitable&& inner) : inner_(std::move(inner)) {}

  bool await_ready() { return inner_.await_ready(); }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) {
    catcher_ = &caller.promise();
    catcher_->catching = true;
    inner_.await_suspend(caller);
  }
  Result<T> await_resume() {
    if (catcher_ != nullptr) {
      catcher_->catching = false;
      if (const Failure* failure = std::exchange(catcher_->stack->failure, nullptr)) {
        return Result<T>(failure);
      }
    }
    if constexpr (std::is_void_v<T>) {
      inner_.await_resume();
      return Result<T>(std::monostate());
    } else {
      return Result<T>(inner_.await_resume());
    }
  }

 private:
  Awaitable inner_;
  Frame* catcher_ = nullptr;
};

// Java's `try` and `catch`: gives a Result in place of unwinding.
template <class Awaitable>
Attempt<Awaitable> attempt(Awaitable awaitable) {
  return Attempt<Awaitable>(std::move(awaitable));
}

// Java's `finally`: `cleanup` runs whether or not `body` fails, and its own failure wins. A crash
// runs no cleanup.
template <class Body, class Cleanup>
Task<AwaitedType<Body>> finally(Body body, Cleanup cleanup) {
  Result<AwaitedType<Body>> result = co_await attempt(std::move(body));
  co_await cleanup;
  co_return co_await result;
}

}  // namespace idemsim
