// One Lua 5.1 state that runs every script of a store.
//
// Lua reports errors by longjmp, so a function that Lua calls holds no object with a destructor
// while it uses Lua, and lets no exception out. A refusal is kept here, stops the script in a way
// that pcall cannot catch, and is thrown once Lua has returned.
#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <string_view>

#include <lua.hpp>

#include "idemsim/models/redis/call.hpp"

namespace idemsim::redis {

class Interpreter {
 public:
  static constexpr int kStepsMax = 10'000'000;
  // Of all that one script allocates. Nothing is collected while it runs, so that it cannot see
  // the collector's timing, which depends on earlier runs.
  static constexpr std::size_t kBytesMax = std::size_t{64} << 20;
  static constexpr int kDepthMax = 100;

  explicit Interpreter(Server& server);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  // Gives a reference in the registry. Fails if the body does not compile.
  int compile(std::string_view body);
  Reply run(const Script& script, Arguments keys, Arguments values, bool may_write);

  // The rest is for the functions that scripts call.
  static Interpreter& of(lua_State* lua);
  // Runs the command whose words are on the stack.
  Reply call_command();
  // Runs C++ code that may throw, and does not return if it did.
  void guard(auto code) {
    try {
      if (!refusal_) code();
    } catch (...) {
      refusal_ = std::current_exception();
    }
    if (refusal_) stop();
  }
  [[nodiscard]] bool stopping() const { return refusal_ != nullptr; }
  // Counts memory that Lua's allocator does not see. Throws past the limit.
  void charge(std::size_t bytes);

  void seed_random(std::int32_t seed);
  long next_random();

 private:
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t new_size);
  static void on_step_limit(lua_State* lua, lua_Debug* where);
  void stop();
  void set_array(int name_slot, Arguments items);
  Reply to_reply(int depth);
  Reply table_to_reply(int depth);
  Reply to_error(const Script& script);
  void collect_garbage();

  Server& server_;
  std::size_t bytes_ = 0;
  std::size_t bytes_limit_ = SIZE_MAX;
  std::size_t collect_at_ = 0;
  bool running_ = false;
  bool out_of_memory_ = false;
  bool may_write_ = false;
  std::exception_ptr refusal_;
  std::array<unsigned short, 3> random_{};
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
};

// Fills the state with what scripts may use. Leaves on the stack the real table of globals, which
// scripts see only through a read-only proxy, and then the handler for their errors.
void open_sandbox(lua_State* lua);
// Pushes the table `redis`.
void push_redis_library(lua_State* lua);
// Pushes the table `struct`.
void push_struct_library(lua_State* lua);

// Out of range, Redis on x86-64 gives the lowest integer.
inline std::int64_t truncate_number(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<std::int64_t>(number) : INT64_MIN;
}

// Of a string or a number.
inline std::string_view lua_text(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}
inline void push_text(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.empty() ? "" : text.data(), text.size());
}

}  // namespace idemsim::redis
