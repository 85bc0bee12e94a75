// The coroutine type of strategies, and failures as values.
//
// A failed call unwinds its task like an exception, running destructors, up to the nearest
// attempt(). With none, the handler answers with a retryable error.
//
//   Result<redis::Reply> reply = co_await attempt(ctx.redis.call("GET", key));
//   co_return co_await finally(do_work(ctx), ctx.redis.call("DEL", lock));
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "idemsim/sim/frame.hpp"
#include "idemsim/sim/message.hpp"

namespace idemsim {

template <class T>
struct ValueFrame : Frame {
  void return_value(T&& result) { value.emplace(std::move(result)); }
  void return_value(const T& result) { value.emplace(result); }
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
    Task get_return_object() {
      this->attach(std::coroutine_handle<promise_type>::from_promise(*this));
      return Task(this);
    }
  };

  Task(Task&& other) noexcept : frame_(other.release()) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (frame_ != nullptr) frame_->destroy();
  }

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> /*caller*/) {
    TaskStack& stack = *TaskStack::running;
    frame_->parent = std::exchange(stack.top, frame_);
    stack.ready = true;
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
  void await_suspend(std::coroutine_handle<> /*caller*/) const {
    TaskStack::running->unwind(*failure_);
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
  void await_suspend(std::coroutine_handle<> caller) {
    catcher_ = TaskStack::running->top;
    catcher_->catching = true;
    inner_.await_suspend(caller);
  }
  Result<T> await_resume() {
    if (catcher_ != nullptr) {
      catcher_->catching = false;
      if (const Failure* failure = std::exchange(TaskStack::running->failure, nullptr)) {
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
