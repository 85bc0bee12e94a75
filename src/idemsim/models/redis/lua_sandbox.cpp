// What a script can reach. It can leave nothing behind for a later script, and can learn nothing
// that differs between two runs of one seed: no file, clock, address or collector.
#include <cmath>
#include <initializer_list>
#include <string>

#include <fmt/core.h>

#include "idemsim/models/redis/interpreter.hpp"
#include "idemsim/sim/errors.hpp"

extern "C" int luaopen_cjson(lua_State* lua);

namespace idemsim::redis {
namespace {

using Names = std::initializer_list<const char*>;

// Lua's matcher recurses once for each item of a pattern, with no limit of its own.
constexpr std::size_t kPatternMax = 1000;
constexpr const char* kProxies = "idemsim.proxies";

// Continues in the library's own function, which is the second upvalue. Its first upvalue, if it
// has one, is also ours.
int call_original(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(2))(lua); }

void wrap(lua_State* lua, int table, Names names, lua_CFunction wrapper) {
  for (const char* name : names) {
    lua_getfield(lua, table, name);
    if (lua_getupvalue(lua, -1, 1) == nullptr) lua_pushnil(lua);
    lua_insert(lua, -2);
    lua_pushcclosure(lua, wrapper, 2);
    lua_setfield(lua, table, name);
  }
}

int deny_write(lua_State* lua) { return luaL_error(lua, "Attempt to modify a readonly table"); }

int write_unless_proxy(lua_State* lua) {
  if (lua_gettop(lua) > 0) {
    lua_getfield(lua, LUA_REGISTRYINDEX, kProxies);
    lua_pushvalue(lua, 1);
    lua_rawget(lua, -2);
    if (!lua_isnil(lua, -1)) return deny_write(lua);
    lua_pop(lua, 2);
  }
  return call_original(lua);
}

bool has_address(lua_State* lua, int index) {
  const int type = lua_type(lua, index);
  return type == LUA_TTABLE || type == LUA_TFUNCTION;
}

// The order of a table with such keys follows their addresses.
int iterate_unless_addresses(lua_State* lua) {
  if (lua_istable(lua, 1) && (lua_isnoneornil(lua, 2) || has_address(lua, 2))) {
    for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
      if (!has_address(lua, -2)) continue;
      Interpreter::of(lua).guard(
          [] { refuse("iterating over a Lua table whose keys are tables or functions"); });
    }
  }
  return call_original(lua);
}

int tostring_without_address(lua_State* lua) {
  if (!has_address(lua, 1) || luaL_getmetafield(lua, 1, "__tostring") != 0) {
    return call_original(lua);
  }
  Interpreter::of(lua).guard([] { refuse("tostring of a Lua table or function, an address"); });
  return 0;
}

// Redis's pcall gives the text of a command's error, not its table.
int pcall_with_text(lua_State* lua) {
  const int results = call_original(lua);
  if (lua_toboolean(lua, 1) == 0 && lua_istable(lua, 2)) {
    lua_getfield(lua, 2, "err");
    lua_remove(lua, lua_isstring(lua, -1) != 0 ? 2 : 3);
  }
  return results;
}

// Steps are not counted in a handler that the step limit itself sets off, so it must not run then.
int handle_unless_stopping(lua_State* lua) {
  if (Interpreter::of(lua).stopping()) return 1;
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, 1, 1);
  return 1;
}

int xpcall_within_limits(lua_State* lua) {
  luaL_checkany(lua, 2);
  lua_settop(lua, 2);
  lua_pushcclosure(lua, handle_unless_stopping, 1);
  return call_original(lua);
}

int match_short_pattern(lua_State* lua) {
  if (lua_type(lua, 2) == LUA_TSTRING && lua_objlen(lua, 2) > kPatternMax) {
    Interpreter::of(lua).guard([] {
      throw InputError(fmt::format("a Lua pattern went past the limit of {} bytes", kPatternMax));
    });
  }
  return call_original(lua);
}

// Repeating nothing takes time and no memory, so no limit would stop it.
int repeat_unless_empty(lua_State* lua) {
  if (lua_type(lua, 1) != LUA_TSTRING || lua_objlen(lua, 1) > 0) return call_original(lua);
  luaL_checkint(lua, 2);
  lua_settop(lua, 1);
  return 1;
}

// cjson writes to a buffer of its own, and a table that appears twice is written twice. Past
// cjson's own limit of depth there is nothing to count, as it gives up there.
bool charge_for_json(lua_State* lua, int depth) {
  constexpr int kJsonDepthMax = 1000;
  const std::size_t size = lua_type(lua, -1) == LUA_TSTRING ? lua_objlen(lua, -1) : 0;
  Interpreter& interpreter = Interpreter::of(lua);
  interpreter.guard([&] { interpreter.charge(size + 16); });
  if (!lua_istable(lua, -1)) return true;
  if (depth > kJsonDepthMax) return false;
  luaL_checkstack(lua, 4, "JSON");
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (!charge_for_json(lua, depth + 1)) return false;
    lua_pop(lua, 1);
    lua_pushvalue(lua, -1);
    if (!lua_istable(lua, -1)) charge_for_json(lua, depth);
  }
  return true;
}

int encode_within_limit(lua_State* lua) {
  if (lua_gettop(lua) == 1) {
    charge_for_json(lua, 0);
    lua_settop(lua, 1);
  }
  return call_original(lua);
}

int math_random(lua_State* lua) {
  const double fraction =
      static_cast<double>(Interpreter::of(lua).next_random() % INT32_MAX) / INT32_MAX;
  const int count = lua_gettop(lua);
  if (count > 2) return luaL_error(lua, "wrong number of arguments");
  if (count == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  const double low = count == 2 ? luaL_checkint(lua, 1) : 1;
  const double high = luaL_checkint(lua, count);
  luaL_argcheck(lua, low <= high, count, "interval is empty");
  lua_pushnumber(lua, std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int math_randomseed(lua_State* lua) {
  Interpreter::of(lua).seed_random(luaL_checkint(lua, 1));
  return 0;
}

// The __index of a library. Its upvalues are its prefix and the names that only Redis has.
int on_missing_name(lua_State* lua) {
  lua_pushvalue(lua, 2);
  lua_rawget(lua, lua_upvalueindex(2));
  const std::string_view prefix = lua_text(lua, lua_upvalueindex(1));
  if (!lua_isnil(lua, -1)) {
    const std::string_view name = lua_text(lua, 2);
    Interpreter::of(lua).guard([&] { refuse(fmt::format("{}{} in scripts", prefix, name)); });
  }
  if (!prefix.empty()) return 1;
  return luaL_error(lua, "Script attempted to access nonexistent global variable '%s'",
                    luaL_checkstring(lua, 2));
}

// Replaces the table on top of the stack with an empty one that reads from it.
void make_read_only(lua_State* lua, const char* prefix, Names refused) {
  const int table = lua_gettop(lua);
  lua_newtable(lua);
  lua_pushstring(lua, prefix);
  lua_newtable(lua);
  for (const char* name : refused) {
    lua_pushnil(lua);
    lua_setfield(lua, table, name);
    lua_pushboolean(lua, 1);
    lua_setfield(lua, -2, name);
  }
  lua_pushcclosure(lua, on_missing_name, 2);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, table);

  lua_newtable(lua);
  lua_newtable(lua);
  lua_pushvalue(lua, table);
  lua_setfield(lua, -2, "__index");
  lua_pushcfunction(lua, deny_write);
  lua_setfield(lua, -2, "__newindex");
  lua_pushboolean(lua, 0);
  lua_setfield(lua, -2, "__metatable");
  lua_setmetatable(lua, -2);
  lua_replace(lua, table);

  lua_getfield(lua, LUA_REGISTRYINDEX, kProxies);
  lua_pushvalue(lua, table);
  lua_pushboolean(lua, 1);
  lua_rawset(lua, -3);
  lua_pop(lua, 1);
}

// Pops the library on top of the stack into a global.
void install(lua_State* lua, const std::string& name, Names refused = {}) {
  make_read_only(lua, (name + '.').c_str(), refused);
  lua_setglobal(lua, name.c_str());
}

int open_library(lua_State* lua, lua_CFunction open) {
  lua_pushcfunction(lua, open);
  lua_call(lua, 0, 1);
  return lua_gettop(lua);
}

void open_libraries(lua_State* lua) {
  wrap(lua, open_library(lua, luaopen_table), {"insert"}, write_unless_proxy);
  install(lua, "table", {"foreach"});

  const int string = open_library(lua, luaopen_string);
  wrap(lua, string, {"find", "match", "gmatch", "gfind", "gsub"}, match_short_pattern);
  wrap(lua, string, {"rep"}, repeat_unless_empty);
  install(lua, "string", {"dump"});
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  lua_pushboolean(lua, 0);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 2);

  open_library(lua, luaopen_math);
  static constexpr luaL_Reg kRandom[] = {
      {"random", math_random}, {"randomseed", math_randomseed}, {nullptr, nullptr}};
  luaL_register(lua, nullptr, kRandom);
  install(lua, "math");

  wrap(lua, open_library(lua, luaopen_cjson), {"encode"}, encode_within_limit);
  install(lua, "cjson",
          {"new", "encode_sparse_array", "encode_max_depth", "decode_max_depth",
           "encode_number_precision", "encode_keep_buffer", "encode_invalid_numbers",
           "decode_invalid_numbers"});

  push_struct_library(lua);
  install(lua, "struct");

  push_redis_library(lua);
  install(lua, "redis", {"set_repl", "acl_check_cmd", "breakpoint", "debug"});
}

// Turns any error into {err = text, place = "@user_script:3"}.
int on_script_error(lua_State* lua) {
  if (Interpreter::of(lua).stopping()) return 1;
  lua_createtable(lua, 0, 2);
  if (lua_istable(lua, 1)) {
    lua_getfield(lua, 1, "err");
  } else {
    lua_pushfstring(lua, "ERR %s",
                    lua_isstring(lua, 1) ? lua_tostring(lua, 1) : luaL_typename(lua, 1));
  }
  lua_setfield(lua, -2, "err");
  lua_Debug frame;
  const auto read_frame = [&](int level) {
    return lua_getstack(lua, level, &frame) != 0 && lua_getinfo(lua, "Sl", &frame) != 0;
  };
  if (read_frame(1) && (frame.what[0] != 'C' || read_frame(2))) {
    lua_pushfstring(lua, "%s:%d", frame.source, frame.currentline);
    lua_setfield(lua, -2, "place");
  }
  return 1;
}

}  // namespace

void open_sandbox(lua_State* lua) {
  lua_newtable(lua);
  lua_setfield(lua, LUA_REGISTRYINDEX, kProxies);
  const int globals = open_library(lua, luaopen_base);
  open_libraries(lua);
  for (const char* name : {"dofile", "loadfile", "print", "newproxy"}) {
    lua_pushnil(lua);
    lua_setglobal(lua, name);
  }
  wrap(lua, globals, {"rawset", "setmetatable"}, write_unless_proxy);
  wrap(lua, globals, {"pairs", "next"}, iterate_unless_addresses);
  wrap(lua, globals, {"tostring"}, tostring_without_address);
  wrap(lua, globals, {"pcall"}, pcall_with_text);
  wrap(lua, globals, {"xpcall"}, xpcall_within_limits);

  lua_pushvalue(lua, globals);
  make_read_only(lua, "",
                 {"load", "loadstring", "getfenv", "setfenv", "collectgarbage", "gcinfo",
                  "coroutine", "cmsgpack", "bit", "os"});
  lua_pushvalue(lua, -1);
  lua_setfield(lua, globals, "_G");
  lua_replace(lua, LUA_GLOBALSINDEX);
  lua_pushcfunction(lua, on_script_error);
}

}  // namespace idemsim::redis
