#include "idemsim/live/service/redis_dialogue.hpp"

#include <algorithm>
#include <initializer_list>

#include <boost/algorithm/string/case_conv.hpp>

#include "idemsim/models/redis/scripts.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

bool is_any_of(const RedisCommand& command, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto name) { return same_name(command[0], name); });
}

}  // namespace

// An EVALSHA that KnownScripts has left as it was only fetches NOSCRIPT.
bool is_housekeeping(const RedisCommand& command) {
  return is_any_of(command, {"auth", "client", "command", "config", "echo", "evalsha", "evalsha_ro",
                             "hello", "info", "ping", "quit", "script", "select"});
}

bool changes_subscriptions(const RedisCommand& command) {
  return is_any_of(command, {"subscribe", "unsubscribe", "psubscribe", "punsubscribe"});
}

void KnownScripts::expand(RedisCommand& command) {
  if (command.size() < 3) return;
  if (is_any_of(command, {"eval", "eval_ro"})) {
    by_digest_.try_emplace(redis::sha1_hex(command[1]), command[1]);
  } else if (same_name(command[0], "script") && same_name(command[1], "load")) {
    by_digest_.try_emplace(redis::sha1_hex(command[2]), command[2]);
  } else if (is_any_of(command, {"evalsha", "evalsha_ro"})) {
    const auto known = by_digest_.find(boost::to_lower_copy(command[1]));
    if (known == by_digest_.end()) return;
    command[0] = same_name(command[0], "evalsha") ? "EVAL" : "EVAL_RO";
    command[1] = known->second;
  }
}

void SessionSetup::note(const RedisCommand& command) {
  if (same_name(command[0], "reset")) *this = {};
  if (command.size() > 1 && is_any_of(command, {"hello", "select"})) {
    settings_[boost::to_lower_copy(command[0])] = command;
  }
  if (!changes_subscriptions(command)) return;
  auto& names = is_any_of(command, {"subscribe", "unsubscribe"}) ? channels_ : patterns_;
  if (is_any_of(command, {"subscribe", "psubscribe"})) {
    names.insert(command.begin() + 1, command.end());
  } else if (command.size() == 1) {
    names.clear();
  } else {
    std::for_each(command.begin() + 1, command.end(), [&](const auto& name) { names.erase(name); });
  }
}

std::vector<RedisCommand> SessionSetup::commands() const {
  std::vector<RedisCommand> commands;
  commands.reserve(settings_.size() + channels_.size() + patterns_.size());
  for (const auto& [name, command] : settings_) commands.push_back(command);
  for (const std::string& channel : channels_) commands.push_back({"SUBSCRIBE", channel});
  for (const std::string& pattern : patterns_) commands.push_back({"PSUBSCRIBE", pattern});
  return commands;
}

}  // namespace idemsim::live
