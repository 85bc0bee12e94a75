#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

template <bool BySha, bool MayWrite>
Reply eval(const Call& call) {
  constexpr Reply kNoScript = error("NOSCRIPT No matching script. Please use EVAL.");
  if (BySha && call[1].size() != 40) return kNoScript;
  const Arguments rest = call.arguments.subspan(3);
  const std::int64_t count = to_integer(call[2]);
  if (count > std::ssize(rest)) fail("ERR Number of keys can't be greater than number of args");
  if (count < 0) fail("ERR Number of keys can't be negative");
  Scripts& scripts = call.server.scripts;
  const Script* script = BySha ? scripts.find(call[1]) : &scripts.load(call[1]);
  if (script == nullptr) return kNoScript;
  const auto keys = static_cast<std::size_t>(count);
  return scripts.run(*script, rest.first(keys), rest.subspan(keys), MayWrite);
}

Reply script_load(const Call& call) { return bulk(call.server.scripts.load(call[2]).sha); }

Reply script_exists(const Call& call) {
  const std::span<Reply> found = call.items(call.size() - 2);
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i] = integer(call.server.scripts.find(call[i + 2]) != nullptr);
  }
  return array(found);
}

Reply script_flush(const Call& call) {
  if (call.size() > 3 ||
      (call.size() == 3 && !is_keyword(call[2], "sync") && !is_keyword(call[2], "async"))) {
    fail("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  }
  call.server.scripts.flush();
  return kOk;
}

// A script takes no virtual time, so no other command can find one running.
Reply script_kill(const Call&) { return error("NOTBUSY No scripts in execution right now."); }

}  // namespace

std::span<const Command> script_commands() {
  static constexpr Command kCommands[] = {
      {"eval", -3, eval<false, true>, kNotInScripts},
      {"evalsha", -3, eval<true, true>, kNotInScripts},
      {"eval_ro", -3, eval<false, false>, kNotInScripts},
      {"evalsha_ro", -3, eval<true, false>, kNotInScripts},
      {"script", -2, nullptr, kHasSubcommands},
      {"script|load", 3, script_load, kNotInScripts},
      {"script|exists", -3, script_exists, kNotInScripts},
      {"script|flush", -2, script_flush, kNotInScripts},
      {"script|kill", 2, script_kill, kNotInScripts},
  };
  return kCommands;
}

}  // namespace idemsim::redis
