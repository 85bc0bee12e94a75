// What every task's promise has, and the chain that they form.
#pragma once

#include <coroutine>
#include <cstddef>
#include <exception>
#include <utility>

#include "idemsim/sim/block_pool.hpp"
#include "idemsim/sim/message.hpp"

namespace idemsim {

class Frame;

// Its tasks resume one another through a trampoline in Fiber, because symmetric transfer overflows
// the machine's stack on g++ 12 without optimisation.
struct TaskStack {
  static inline constinit thread_local TaskStack* running = nullptr;

  Frame* top = nullptr;
  bool ready = false;  // `top` wants to run now.
  const Failure* failure = nullptr;

  void unwind(const Failure& why);
};

// g++ before 12.3 miscompiles a coroutine that awaits in an `if` or a `switch` and has no local
// variable (GCC bug 106188): the condition goes in front of the frame's header, so its handle
// points into the frame and not at it. That is the most natural way to take a lock, and Debian 12
// has 12.2. So a frame remembers where its memory begins, and no awaiter uses the handle that it is
// given.
class Frame {
 public:
  // NOLINTNEXTLINE(misc-new-delete-overloads): a coroutine uses the sized form
  static void* operator new(std::size_t size) {
    return just_allocated_ = BlockPool::allocate(size);
  }
  static void operator delete(void* frame, std::size_t size) { BlockPool::release(frame, size); }

  struct Return {
    static bool await_ready() noexcept { return false; }
    static void await_suspend(std::coroutine_handle<> /*task*/) noexcept {
      TaskStack& stack = *TaskStack::running;
      stack.top = stack.top->parent;
      stack.ready = stack.top != nullptr;
    }
    static void await_resume() noexcept {}
  };

  static std::suspend_always initial_suspend() noexcept { return {}; }
  static Return final_suspend() noexcept { return {}; }
  void unhandled_exception() noexcept { exception = std::current_exception(); }

  void attach(std::coroutine_handle<> handle) {
    handle_ = handle;
    memory_ = std::exchange(just_allocated_, nullptr);
  }
  void resume() const { misplaced() ? header()[0](memory_) : handle_.resume(); }
  void destroy() const { misplaced() ? header()[1](memory_) : handle_.destroy(); }

  Frame* parent = nullptr;
  std::exception_ptr exception;
  bool catching = false;

 private:
  using Entry = void (*)(void* frame);

  [[nodiscard]] bool misplaced() const {
    return memory_ != handle_.address() && memory_ != nullptr;
  }
  // A frame's header is its resume function and then its destroy function.
  [[nodiscard]] const Entry* header() const { return static_cast<const Entry*>(handle_.address()); }

  static inline constinit thread_local void* just_allocated_ = nullptr;

  std::coroutine_handle<> handle_;
  void* memory_ = nullptr;
};

inline void TaskStack::unwind(const Failure& why) {
  failure = &why;
  while (top != nullptr && !top->catching) top = top->parent;
  ready = top != nullptr;
}

}  // namespace idemsim
