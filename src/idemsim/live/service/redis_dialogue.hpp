// A process that has served earlier runs talks to Redis differently from a new one: it has shaken
// hands, and believes that its scripts are loaded. What is here hides that difference from a run.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "idemsim/live/service/resp.hpp"

namespace idemsim::live {

// Handshakes, pings and the loading of scripts. They are answered at once and are no steps.
bool is_housekeeping(const RedisCommand& command);
bool changes_subscriptions(const RedisCommand& command);

// The scripts that a process has sent.
class KnownScripts {
 public:
  // Learns from EVAL and SCRIPT LOAD, and turns the EVALSHA of a known script into EVAL.
  void expand(RedisCommand& command);

 private:
  std::map<std::string, std::string> by_digest_;
};

// What makes a session on a new store the equal of a connection's earlier one.
class SessionSetup {
 public:
  // Of each command that succeeded.
  void note(const RedisCommand& command);
  [[nodiscard]] std::vector<RedisCommand> commands() const;
  [[nodiscard]] bool subscribed() const { return !channels_.empty() || !patterns_.empty(); }

 private:
  std::map<std::string, RedisCommand> settings_;  // The last HELLO and SELECT.
  std::set<std::string> channels_;
  std::set<std::string> patterns_;
};

}  // namespace idemsim::live
