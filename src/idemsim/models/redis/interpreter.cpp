#include "idemsim/models/redis/interpreter.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <string>

#include <fmt/core.h>

#include "idemsim/models/redis/commands.hpp"
#include "idemsim/sim/block_pool.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

// What stays at the bottom of the Lua stack.
constexpr int kGlobalsSlot = 1;
constexpr int kHandlerSlot = 2;
constexpr int kKeysNameSlot = 3;
constexpr int kArgvNameSlot = 4;

[[noreturn]] void refuse_memory() {
  throw InputError(fmt::format("a Redis script went past the limit of {} MiB of memory",
                               Interpreter::kBytesMax >> 20));
}

// Reads a field of the table on top, with no metamethod. The table keeps the text alive.
std::optional<std::string_view> text_field(lua_State* lua, const char* name) {
  lua_pushstring(lua, name);
  lua_rawget(lua, -2);
  const auto text =
      lua_type(lua, -1) == LUA_TSTRING ? std::optional(lua_text(lua, -1)) : std::nullopt;
  lua_pop(lua, 1);
  return text;
}

void refuse_resp3_table(lua_State* lua) {
  for (const char* name : {"double", "map", "set", "big_number", "verbatim_string"}) {
    lua_pushstring(lua, name);
    lua_rawget(lua, -2);
    if (!lua_isnil(lua, -1)) refuse(fmt::format("a script that returns {{{} = ...}}", name));
    lua_pop(lua, 1);
  }
}

}  // namespace

Interpreter::Interpreter(Server& server)
    : server_(server), lua_(lua_newstate(allocate, this), lua_close) {
  lua_State* lua = lua_.get();
  if (lua == nullptr) throw std::bad_alloc();
  open_sandbox(lua);
  lua_pushliteral(lua, "KEYS");
  lua_pushliteral(lua, "ARGV");
  invariant(lua_gettop(lua) == kArgvNameSlot, "the sandbox leaves two values");
  invariant(lua_checkstack(lua, kDepthMax + LUA_MINSTACK) != 0, "the stack fits any reply");
  seed_random(0);
  collect_garbage();
}

Interpreter& Interpreter::of(lua_State* lua) {
  void* self = nullptr;
  lua_getallocf(lua, &self);
  return *static_cast<Interpreter*>(self);
}

int Interpreter::compile(std::string_view body) {
  if (body.starts_with(LUA_SIGNATURE[0])) refuse("precompiled Lua scripts");
  if (body.starts_with("#!")) refuse("scripts with a #! line");
  lua_State* lua = lua_.get();
  lua_settop(lua, kArgvNameSlot);
  if (bytes_ > collect_at_) collect_garbage();
  if (luaL_loadbuffer(lua, body.data(), body.size(), "@user_script") != 0) {
    fail(one_line(server_.arena,
                  fmt::format("ERR Error compiling script (new function): {}", lua_text(lua, -1))));
  }
  return luaL_ref(lua, LUA_REGISTRYINDEX);
}

Reply Interpreter::run(const Script& script, Arguments keys, Arguments values, bool may_write) {
  lua_State* lua = lua_.get();
  lua_settop(lua, kArgvNameSlot);
  if (bytes_ > collect_at_) collect_garbage();
  set_array(kKeysNameSlot, keys);
  set_array(kArgvNameSlot, values);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, script.function);
  may_write_ = may_write;
  lua_sethook(lua, on_step_limit, LUA_MASKCOUNT, kStepsMax);
  bytes_limit_ = bytes_ + kBytesMax;
  running_ = true;
  const int outcome = lua_pcall(lua, 0, 1, kHandlerSlot);
  // Outside a protected call the allocator must not fail, though charge() still counts.
  running_ = false;
  const std::exception_ptr refusal = std::exchange(refusal_, nullptr);
  if (std::exchange(out_of_memory_, false)) refuse_memory();
  if (refusal) std::rethrow_exception(refusal);
  return outcome == 0 ? to_reply(0) : to_error(script);
}

void Interpreter::set_array(int name_slot, Arguments items) {
  lua_State* lua = lua_.get();
  lua_pushvalue(lua, name_slot);
  lua_createtable(lua, static_cast<int>(items.size()), 0);
  int position = 0;
  for (const std::string_view item : items) {
    push_text(lua, item);
    lua_rawseti(lua, -2, ++position);
  }
  lua_rawset(lua, kGlobalsSlot);
}

Reply Interpreter::call_command() {
  lua_State* lua = lua_.get();
  const auto count = static_cast<std::size_t>(lua_gettop(lua));
  if (count == 0) return error("ERR Please specify at least one argument for this redis lib call");
  const auto words = server_.arena.make_array<std::string_view>(count);
  charge(words.size_bytes());
  int index = 0;
  for (std::string_view& word : words) {
    const int type = lua_type(lua, ++index);
    if (type != LUA_TNUMBER && type != LUA_TSTRING) {
      return error("ERR Lua redis lib command arguments must be strings or integers");
    }
    word = type == LUA_TNUMBER ? real_text(server_.arena, lua_tonumber(lua, index))
                               : server_.arena.copy(lua_text(lua, index));
    charge(word.size());
  }
  const Command* command = CommandTable::instance().find(words);
  if (command == nullptr) return error("ERR Unknown Redis command called from script");
  if (!command->accepts(count)) {
    return error("ERR Wrong number of args calling Redis command from script");
  }
  if (command->has(kNotInScripts))
    return error("ERR This Redis command is not allowed from script");
  if (!may_write_ && (command->has(kWrites) || command->name == "publish")) {
    return error("ERR Write commands are not allowed from read-only scripts.");
  }
  if (server_.read_only && command->has(kWrites)) return error(kReadOnly);
  Session session;
  return command->run({server_, session, words});
}

// Converts the value on top of the stack.
Reply Interpreter::to_reply(int depth) {
  lua_State* lua = lua_.get();
  switch (lua_type(lua, -1)) {
    case LUA_TNUMBER:
      return integer(truncate_number(lua_tonumber(lua, -1)));
    case LUA_TSTRING:
      charge(lua_objlen(lua, -1));
      return bulk(server_.arena.copy(lua_text(lua, -1)));
    case LUA_TBOOLEAN:
      return lua_toboolean(lua, -1) != 0 ? integer(1) : kNil;
    case LUA_TTABLE:
      return table_to_reply(depth);
    default:
      return kNil;
  }
}

Reply Interpreter::table_to_reply(int depth) {
  if (depth == kDepthMax) {
    throw InputError(fmt::format("a Redis script's reply went past the limit of {} levels", depth));
  }
  lua_State* lua = lua_.get();
  for (const auto type : {Reply::Type::kError, Reply::Type::kStatus}) {
    if (const auto text = text_field(lua, type == Reply::Type::kError ? "err" : "ok")) {
      charge(text->size());
      return Reply::of(type, one_line(server_.arena, text->substr(0, text->find('\0'))));
    }
  }
  int size = 0;
  for (bool more = true; more; lua_pop(lua, 1)) {
    lua_rawgeti(lua, -1, size + 1);
    more = !lua_isnil(lua, -1);
    size += more ? 1 : 0;
  }
  if (size == 0) refuse_resp3_table(lua);
  const auto items = server_.arena.make_array<Reply>(static_cast<std::size_t>(size));
  charge(items.size_bytes());
  int position = 0;
  for (Reply& item : items) {
    lua_rawgeti(lua, -1, ++position);
    item = to_reply(depth + 1);
    lua_pop(lua, 1);
  }
  return array(items);
}

// The error handler has made a table of the message and its place, unless it failed too.
Reply Interpreter::to_error(const Script& script) {
  lua_State* lua = lua_.get();
  if (!lua_istable(lua, -1)) return error("ERR Error running script");
  std::string text(text_field(lua, "err").value_or("ERR unknown error"));
  if (const auto place = text_field(lua, "place")) {
    text += fmt::format(" script: {}, on {}.", script.sha, *place);
  }
  return error(one_line(server_.arena, text));
}

void Interpreter::charge(std::size_t bytes) {
  if (bytes_ + bytes > bytes_limit_) refuse_memory();
  bytes_limit_ -= bytes;
}

void* Interpreter::allocate(void* self, void* block, std::size_t old_size, std::size_t new_size) {
  Interpreter& interpreter = *static_cast<Interpreter*>(self);
  if (new_size == 0) {
    interpreter.bytes_ -= old_size;
    if (block != nullptr) BlockPool::release(block, old_size);
    return nullptr;
  }
  if (interpreter.running_ && new_size > old_size &&
      new_size - old_size > interpreter.bytes_limit_ - interpreter.bytes_) {
    interpreter.out_of_memory_ = true;
    lua_sethook(interpreter.lua_.get(), on_step_limit, LUA_MASKCOUNT, 1);
    return nullptr;
  }
  void* moved = BlockPool::allocate(new_size);
  if (block != nullptr) {
    std::memcpy(moved, block, std::min(old_size, new_size));
    BlockPool::release(block, old_size);
  }
  interpreter.bytes_ += new_size - old_size;
  return moved;
}

void Interpreter::on_step_limit(lua_State* lua, lua_Debug*) {
  of(lua).guard([] {
    throw InputError(fmt::format("a Redis script went past the limit of {} steps", kStepsMax));
  });
}

// From now on every instruction raises an error, so each pcall is left as soon as it returns.
void Interpreter::stop() {
  lua_sethook(lua_.get(), on_step_limit, LUA_MASKCOUNT, 1);
  lua_pushnil(lua_.get());
  lua_error(lua_.get());
}

void Interpreter::collect_garbage() {
  lua_gc(lua_.get(), LUA_GCCOLLECT, 0);
  lua_gc(lua_.get(), LUA_GCSTOP, 0);
  collect_at_ = bytes_ * 2 + (std::size_t{128} << 10);
}

// The generator that Redis uses, with a state of our own.
void Interpreter::seed_random(std::int32_t seed) {
  random_ = {0x330e, static_cast<unsigned short>(seed), static_cast<unsigned short>(seed >> 16)};
}

long Interpreter::next_random() { return nrand48(random_.data()); }

}  // namespace idemsim::redis
