// The table `struct`, which packs numbers and strings into bytes. Redisson's rate limiter and
// expiring maps use it.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "idemsim/models/redis/interpreter.hpp"

namespace idemsim::redis {
namespace {

struct Field {
  [[nodiscard]] bool is_text() const { return code == 'c' || code == 's'; }

  char code = 0;
  std::size_t size = 0;
  bool big_endian = false;
};

class Format {
 public:
  explicit Format(lua_State* lua) : lua_(lua), at_(luaL_checkstring(lua, 1)) {}

  // False at the end.
  bool next(Field& field) {
    for (; *at_ == '<' || *at_ == '>' || *at_ == ' '; ++at_) {
      if (*at_ != ' ') field.big_endian = *at_ == '>';
    }
    if (*at_ == '\0') return false;
    field.code = *at_++;
    field.size = size_of(field.code);
    if (field.code != 'c' && field.size > 8) refuse_option("integers of more than 8 bytes");
    return true;
  }

 private:
  std::size_t size_of(char code) {
    const auto is_one_of = [&](std::string_view codes) { return codes.find(code) != codes.npos; };
    if (is_one_of("bBx")) return 1;
    if (is_one_of("hH")) return 2;
    if (is_one_of("f")) return 4;
    if (is_one_of("lLTd")) return 8;
    if (is_one_of("iIc")) return number(code == 'c' ? 1 : 4);
    if (code == '!') refuse_option("alignment");
    if (code != 's')
      luaL_argerror(lua_, 1, lua_pushfstring(lua_, "invalid format option '%c'", code));
    return 0;
  }
  std::size_t number(std::size_t otherwise) {
    const char* start = at_;
    std::size_t value = 0;
    for (; *at_ >= '0' && *at_ <= '9'; ++at_) {
      value = value * 10 + static_cast<std::size_t>(*at_ - '0');
      if (value > INT32_MAX) luaL_error(lua_, "integral size overflow");
    }
    return at_ == start ? otherwise : value;
  }
  void refuse_option(const char* what) {
    Interpreter::of(lua_).guard([&] { refuse(std::string(what) + " in struct formats"); });
  }

  lua_State* lua_;
  const char* at_;
};

std::size_t shift_of(const Field& field, std::size_t byte) {
  return 8 * (field.big_endian ? field.size - 1 - byte : byte);
}

std::uint64_t to_bits(const Field& field, double number) {
  if (field.code == 'd') return std::bit_cast<std::uint64_t>(number);
  if (field.code == 'f') return std::bit_cast<std::uint32_t>(static_cast<float>(number));
  if (number >= 0 && number < 0x1p64) return static_cast<std::uint64_t>(number);
  return static_cast<std::uint64_t>(truncate_number(number));
}

double from_bytes(const Field& field, std::string_view bytes) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < field.size; ++i) {
    bits |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << shift_of(field, i);
  }
  if (field.code == 'd') return std::bit_cast<double>(bits);
  if (field.code == 'f') return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (field.code < 'a' || field.size == 0) return static_cast<double>(bits);
  const std::size_t unused = 64 - 8 * field.size;
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

int struct_pack(lua_State* lua) {
  Format format(lua);
  lua_pushnil(lua);  // Parts the arguments from the buffer's own use of the stack.
  luaL_Buffer buffer;
  luaL_buffinit(lua, &buffer);
  int argument = 2;
  for (Field field; format.next(field);) {
    if (field.is_text()) {
      std::size_t size = 0;
      const char* text = luaL_checklstring(lua, argument++, &size);
      luaL_argcheck(lua, size >= field.size, argument, "string too short");
      // Lua keeps a zero after every string, which is what ends an 's'.
      luaL_addlstring(&buffer, text, field.size > 0 ? field.size : size + (field.code == 's'));
      continue;
    }
    const std::uint64_t bits =
        field.code == 'x' ? 0 : to_bits(field, luaL_checknumber(lua, argument++));
    std::array<char, 8> bytes{};
    for (std::size_t i = 0; i < field.size; ++i)
      bytes[i] = static_cast<char>(bits >> shift_of(field, i));
    luaL_addlstring(&buffer, bytes.data(), field.size);
  }
  luaL_pushresult(&buffer);
  return 1;
}

// The size of a "c0" is the value before it, which is then not a result.
std::size_t pop_size(lua_State* lua, bool has_results) {
  if (!has_results || lua_isnumber(lua, -1) == 0)
    luaL_error(lua, "format 'c0' needs a previous size");
  const auto size = static_cast<std::size_t>(truncate_number(lua_tonumber(lua, -1)));
  lua_pop(lua, 1);
  return size;
}

int struct_unpack(lua_State* lua) {
  Format format(lua);
  luaL_checkstring(lua, 2);
  const std::string_view data = lua_text(lua, 2);
  auto at = static_cast<std::size_t>(luaL_optinteger(lua, 3, 1));
  luaL_argcheck(lua, at-- > 0, 3, "offset must be 1 or greater");
  const int arguments = lua_gettop(lua);
  for (Field field; format.next(field); at += field.size) {
    if (field.code == 'c' && field.size == 0)
      field.size = pop_size(lua, lua_gettop(lua) > arguments);
    luaL_argcheck(lua, at <= data.size() && field.size <= data.size() - at, 2,
                  "data string too short");
    luaL_checkstack(lua, 2, "too many results");
    if (field.code == 's') {
      const std::size_t end = data.find('\0', at);
      if (end == std::string_view::npos) luaL_error(lua, "unfinished string in data");
      push_text(lua, data.substr(at, end - at));
      field.size = end - at + 1;
    } else if (field.code == 'c') {
      push_text(lua, data.substr(at, field.size));
    } else if (field.code != 'x') {
      lua_pushnumber(lua, from_bytes(field, data.substr(at)));
    }
  }
  lua_pushnumber(lua, static_cast<double>(at + 1));
  return lua_gettop(lua) - arguments;
}

int struct_size(lua_State* lua) {
  Format format(lua);
  std::size_t size = 0;
  for (Field field; format.next(field); size += field.size) {
    luaL_argcheck(lua, field.code != 's', 1, "option 's' has no fixed size");
    luaL_argcheck(lua, field.code != 'c' || field.size > 0, 1, "option 'c0' has no fixed size");
  }
  lua_pushnumber(lua, static_cast<double>(size));
  return 1;
}

}  // namespace

void push_struct_library(lua_State* lua) {
  static constexpr luaL_Reg kFunctions[] = {
      {"pack", struct_pack}, {"unpack", struct_unpack}, {"size", struct_size}, {nullptr, nullptr}};
  lua_newtable(lua);
  luaL_register(lua, nullptr, kFunctions);
}

}  // namespace idemsim::redis
