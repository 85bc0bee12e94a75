#include "idemsim/live/redis/backport.hpp"

#include <algorithm>
#include <string>

#include "idemsim/models/redis/text.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using redis::is_keyword;

// The #! line makes Redis treat the script as a write command.
constexpr std::string_view kDelexScript = R"(#!lua
if #ARGV ~= 0 and #ARGV ~= 2 then
  return {err = "ERR wrong number of arguments for 'delex' command"}
end
if #ARGV == 2 then
  local current, test = redis.pcall('GET', KEYS[1]), ARGV[1]:lower()
  if not current then return 0 end
  if type(current) == 'table' then
    return {err = 'ERR Key should be of string type if conditions are specified'}
  end
  if test ~= 'ifeq' and test ~= 'ifne' then
    return {err = 'ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE'}
  end
  if (current == ARGV[2]) ~= (test == 'ifeq') then return 0 end
end
return redis.call('DEL', KEYS[1]))";

// If the comparison fails, SET still runs, with a condition that stops it from writing. That way
// Redis checks the other options and answers GET.
constexpr std::string_view kSetScript = R"(#!lua
local takes_time = {ex = true, px = true, exat = true, pxat = true}
local options, test, compared, conflict = {}, nil, nil, false
local i = 2
while i <= #ARGV do
  local word = ARGV[i]:lower()
  if (word == 'ifeq' or word == 'ifne') and i < #ARGV then
    conflict = conflict or (test and test ~= word)
    test, compared, i = word, ARGV[i + 1], i + 1
  else
    conflict = conflict or word == 'nx' or word == 'xx'
    options[#options + 1] = ARGV[i]
    if takes_time[word] then options[#options + 1], i = ARGV[i + 1], i + 1 end
  end
  i = i + 1
end
if test and conflict then return {err = 'ERR syntax error'} end
local current = test and redis.pcall('GET', KEYS[1])
local wrong_type = type(current) == 'table'
if test and (wrong_type or (current == compared) ~= (test == 'ifeq')) then
  table.insert(options, 1, current and 'NX' or 'XX')
end
local reply = redis.pcall('SET', KEYS[1], ARGV[1], unpack(options))
return not reply and wrong_type and current or reply)";

bool is_comparison(std::string_view word) {
  return is_keyword(word, "ifeq") || is_keyword(word, "ifne");
}

void refuse_newer_script(std::string_view body) {
  const std::string text = redis::lower_case(body);
  for (const char* word : {"delex", "ifeq", "ifne"}) {
    if (text.find(word) == std::string::npos) continue;
    throw Unsupported(redis::upper_case(word) + " in a script cannot be staged on Redis 7.0");
  }
}

}  // namespace

std::vector<std::string_view> backport(redis::Arguments command, bool read_only) {
  const std::string_view name = command[0];
  if (command.size() > 2 && is_keyword(name, "eval")) refuse_newer_script(command[1]);
  if (command.size() > 2 && is_keyword(name, "script")) refuse_newer_script(command[2]);
  const bool delex = is_keyword(name, "delex");
  const bool compares = is_keyword(name, "set") && command.size() > 3 &&
                        std::ranges::any_of(command.subspan(3), is_comparison);
  if (!delex && !compares) return {};
  // These two are rejected as the original would be, also inside MULTI.
  if (command.size() == 1) return {"EVAL"};
  if (read_only) return {"DEL", command[1]};
  std::vector<std::string_view> words{"EVAL", delex ? kDelexScript : kSetScript, "1"};
  words.insert(words.end(), command.begin() + 1, command.end());
  return words;
}

redis::Reply restore_name(redis::Reply reply, std::string_view name, Arena& arena) {
  constexpr std::string_view kStandIn = "'eval'";
  const std::size_t at = reply.error() ? reply.view().find(kStandIn) : std::string::npos;
  if (at == std::string::npos) return reply;
  return redis::Reply::of(reply.type(),
                          arena.copy(reply.text().replace(at + 1, kStandIn.size() - 2, name)));
}

}  // namespace idemsim::live
