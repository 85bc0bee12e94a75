// The table `redis` that scripts see.
#include <algorithm>
#include <array>

#include "idemsim/models/redis/interpreter.hpp"

namespace idemsim::redis {
namespace {

// Replaces the text on top of the stack with {field = text}.
int wrap_in_table(lua_State* lua, const char* field) {
  lua_createtable(lua, 0, 1);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, field);
  return 1;
}

void push_reply(lua_State* lua, const Reply& reply) {
  if (reply.nil()) {
    lua_pushboolean(lua, 0);
  } else if (reply.type() == Reply::Type::kInteger) {
    lua_pushnumber(lua, static_cast<double>(reply.integer()));
  } else if (reply.type() < Reply::Type::kArray) {
    push_text(lua, reply.view());
    if (reply.error()) wrap_in_table(lua, "err");
    if (reply.type() == Reply::Type::kStatus) wrap_in_table(lua, "ok");
  } else {
    lua_createtable(lua, static_cast<int>(reply.items().size()), 0);
    int position = 0;
    for (const Reply& item : reply.items()) {
      push_reply(lua, item);
      lua_rawseti(lua, -2, ++position);
    }
  }
}

template <bool Raise>
int redis_call(lua_State* lua) {
  Interpreter& interpreter = Interpreter::of(lua);
  Reply reply;
  interpreter.guard([&] { reply = interpreter.call_command(); });
  push_reply(lua, reply);
  return Raise && reply.error() ? lua_error(lua) : 1;
}

int push_error(lua_State* lua, const char* text) {
  lua_pushstring(lua, text);
  return wrap_in_table(lua, "err");
}

int raise_error(lua_State* lua, const char* text) {
  push_error(lua, text);
  return lua_error(lua);
}

template <bool Error>
int redis_reply(lua_State* lua) {
  if (lua_gettop(lua) != 1 || lua_type(lua, 1) != LUA_TSTRING) {
    return push_error(lua, "ERR wrong number or type of arguments");
  }
  if (!Error) return wrap_in_table(lua, "ok");
  std::string_view text = lua_text(lua, 1);
  if (text.starts_with('-')) text.remove_prefix(1);
  // A single word is taken for a message that lacks its code.
  lua_pushstring(lua, text.find(' ') == std::string_view::npos ? "ERR " : "");
  push_text(lua, text.substr(0, text.find_last_not_of("\r\n") + 1));
  lua_concat(lua, 2);
  return wrap_in_table(lua, "err");
}

int redis_sha1hex(lua_State* lua) {
  if (lua_gettop(lua) != 1) return raise_error(lua, "ERR wrong number of arguments");
  const std::string_view text = lua_isstring(lua, 1) != 0 ? lua_text(lua, 1) : "";
  std::array<char, 40> digits{};
  Interpreter::of(lua).guard([&] { std::ranges::copy(sha1_hex(text), digits.begin()); });
  push_text(lua, {digits.data(), digits.size()});
  return 1;
}

int redis_setresp(lua_State* lua) {
  const double version = lua_tonumber(lua, 1);
  if (version == 3) Interpreter::of(lua).guard([] { refuse("redis.setresp(3)"); });
  return version == 2 ? 0 : raise_error(lua, "ERR RESP version must be 2 or 3.");
}

int redis_log(lua_State*) { return 0; }

// Redis has replicated scripts' effects since version 5, and keeps this for old scripts.
int redis_replicate_commands(lua_State* lua) {
  lua_pushboolean(lua, 1);
  return 1;
}

}  // namespace

void push_redis_library(lua_State* lua) {
  static constexpr luaL_Reg kFunctions[] = {
      {"call", redis_call<true>},
      {"pcall", redis_call<false>},
      {"error_reply", redis_reply<true>},
      {"status_reply", redis_reply<false>},
      {"sha1hex", redis_sha1hex},
      {"setresp", redis_setresp},
      {"log", redis_log},
      {"replicate_commands", redis_replicate_commands},
      {nullptr, nullptr},
  };
  lua_newtable(lua);
  luaL_register(lua, nullptr, kFunctions);
  int level = 0;
  for (const char* name : {"LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING"}) {
    lua_pushinteger(lua, level++);
    lua_setfield(lua, -2, name);
  }
  push_text(lua, kVersion);
  lua_setfield(lua, -2, "REDIS_VERSION");
  lua_pushinteger(lua, 0x07000f);
  lua_setfield(lua, -2, "REDIS_VERSION_NUM");
}

}  // namespace idemsim::redis
