// What clients send to set up a connection and to learn about the server: a lone master with
// default settings, one database and no password.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

Reply ping(const Call& call) {
  if (call.size() > 2) call.fail_arity();
  const Reply text = bulk(call.size() == 2 ? call[1] : "");
  if (call.session.state != 0 && call.session.protocol == 2 && call.client().subscriptions() > 0) {
    return call.aggregate(Reply::Type::kArray, {bulk("pong"), text});
  }
  return call.size() == 2 ? text : status("PONG");
}

Reply echo(const Call& call) { return bulk(call[1]); }

Reply accept_and_ignore(const Call&) { return kOk; }

Reply reset_session(const Call& call) {
  call.server.clients.forget(call.session);
  call.session.protocol = 2;
  return status("RESET");
}

Reply select_database(const Call& call) {
  const std::int64_t index = to_integer(call[1]);
  if (index < INT32_MIN || index > INT32_MAX) {
    fail("ERR value is out of range, value must between -2147483648 and 2147483647");
  }
  if (index < 0 || index > 15) fail("ERR DB index is out of range");
  if (index != 0) refuse(fmt::format("SELECT {}: it has only database 0", index));
  return kOk;
}

void check_user(std::string_view user) {
  if (user != "default") fail("WRONGPASS invalid username-password pair or user is disabled.");
}

Reply auth(const Call& call) {
  if (call.size() > 3) fail(kSyntaxError);
  if (call.size() == 2) {
    fail(
        "ERR AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  check_user(call[1]);
  return kOk;
}

void set_client_name(const Call& call, std::string_view name) {
  if (std::ranges::any_of(name, [](char c) { return c < '!' || c > '~'; })) {
    fail("ERR Client names cannot contain spaces, newlines or special characters.");
  }
  call.client().name = name;
}

Reply client_setname(const Call& call) {
  set_client_name(call, call[2]);
  return kOk;
}

Reply client_getname(const Call& call) {
  const std::string_view name = call.client().name;
  return name.empty() ? kNil : bulk(name);
}

Reply client_id(const Call& call) {
  call.server.clients.of(call.session);
  return integer(call.session.state);
}

Reply client_switch(const Call& call) {
  if (!is_keyword(call[2], "on") && !is_keyword(call[2], "off")) fail(kSyntaxError);
  return kOk;
}

Reply hello(const Call& call) {
  std::int64_t protocol = call.session.protocol;
  if (call.size() > 1) {
    protocol = to_integer(call[1], "ERR Protocol version is not an integer or out of range");
    if (protocol != 2 && protocol != 3) return error("NOPROTO unsupported protocol version");
  }
  for (std::size_t i = 2; i < call.size(); ++i) {
    if (is_keyword(call[i], "auth") && i + 2 < call.size()) {
      check_user(call[i + 1]);
      i += 2;
    } else if (is_keyword(call[i], "setname") && i + 1 < call.size()) {
      set_client_name(call, call[++i]);
    } else {
      call.fail_naming("ERR Syntax error in HELLO option '{}'", call[i]);
    }
  }
  call.session.protocol = static_cast<std::uint8_t>(protocol);
  return call.aggregate(
      Reply::Type::kMap,
      {bulk("server"), bulk("redis"), bulk("version"), bulk(kVersion), bulk("proto"),
       integer(protocol), bulk("id"), client_id(call), bulk("mode"), bulk("standalone"),
       bulk("role"), bulk(call.server.read_only ? "replica" : "master"), bulk("modules"),
       array({})});
}

Reply server_time(const Call& call) {
  const std::int64_t now = call.keys().now();
  Arena& arena = call.server.arena;
  return call.aggregate(Reply::Type::kArray, {bulk(arena.copy(std::to_string(now / 1000))),
                                              bulk(arena.copy(std::to_string(now % 1000 * 1000)))});
}

Reply info(const Call& call) {
  const std::pair<std::string_view, std::string> sections[] = {
      {"Server", fmt::format("redis_version:{}\r\nredis_mode:standalone\r\n", kVersion)},
      {"Memory", "maxmemory:0\r\nmaxmemory_policy:noeviction\r\n"},
      {"Persistence", "loading:0\r\nasync_loading:0\r\naof_enabled:0\r\n"},
      {"Replication", fmt::format("role:{}\r\nconnected_slaves:0\r\n",
                                  call.server.read_only ? "slave" : "master")},
      {"Cluster", "cluster_enabled:0\r\n"},
  };
  std::string text;
  for (const auto& [name, lines] : sections) {
    const std::string keyword = lower_case(name);
    const auto asks_for_it = [&](std::string_view word) {
      return is_keyword(word, keyword) || is_keyword(word, "all") || is_keyword(word, "default") ||
             is_keyword(word, "everything");
    };
    if (call.size() == 1 || std::ranges::any_of(call.arguments.subspan(1), asks_for_it)) {
      text += fmt::format("{}# {}\r\n{}", text.empty() ? "" : "\r\n", name, lines);
    }
  }
  return bulk(call.server.arena.copy(text));
}

Reply config_get(const Call& call) {
  static constexpr std::pair<std::string_view, std::string_view> kSettings[] = {
      {"appendonly", "no"},
      {"cluster-enabled", "no"},
      {"databases", "16"},
      {"maxmemory", "0"},
      {"maxmemory-policy", "noeviction"},
      {"notify-keyspace-events", ""},
      {"replica-read-only", "yes"},
      {"save", ""},
      {"slave-read-only", "yes"},
      {"timeout", "0"},
  };
  std::vector<Reply> found;
  for (const auto& setting : kSettings) {
    if (std::ranges::any_of(call.arguments.subspan(2), [&](std::string_view pattern) {
          return glob_matches(lower_case(pattern), setting.first);
        })) {
      found.insert(found.end(), {bulk(setting.first), bulk(setting.second)});
    }
  }
  return call.aggregate(Reply::Type::kMap, found);
}

Reply no_cluster(const Call&) { return error("ERR This instance has cluster support disabled"); }

// Clients need the descriptions of commands only to route keys in a cluster.
Reply no_descriptions(const Call&) { return array({}); }
Reply no_documents(const Call& call) { return call.aggregate(Reply::Type::kMap, {}); }
Reply command_info(const Call& call) { return array(call.items(call.size() - 2)); }
Reply command_count(const Call&) { return integer(0); }

}  // namespace

std::span<const Command> connection_commands() {
  static constexpr Command kCommands[] = {
      {"ping", -1, ping, kWhileSubscribed},
      {"echo", 2, echo},
      {"time", 1, server_time},
      {"info", -1, info},
      {"select", 2, select_database},
      {"auth", -2, auth, kNotInScripts},
      {"hello", -1, hello, kNotInScripts},
      // Closing the connection is for whoever owns it.
      {"quit", -1, accept_and_ignore, kNotInScripts | kNotQueued | kWhileSubscribed},
      {"reset", 1, reset_session, kNotInScripts | kNotQueued | kWhileSubscribed},
      {"client", -2, nullptr, kHasSubcommands},
      {"client|id", 2, client_id, kNotInScripts},
      {"client|setname", 3, client_setname, kNotInScripts},
      {"client|getname", 2, client_getname, kNotInScripts},
      {"client|setinfo", 4, accept_and_ignore, kNotInScripts},
      {"client|no-evict", 3, client_switch, kNotInScripts},
      {"client|no-touch", 3, client_switch, kNotInScripts},
      {"cluster", -2, nullptr, kHasSubcommands},
      {"cluster|info", 2, no_cluster},
      {"cluster|nodes", 2, no_cluster},
      {"cluster|shards", 2, no_cluster},
      {"cluster|slots", 2, no_cluster},

      {"readonly", 1, no_cluster},
      {"readwrite", 1, no_cluster},
      {"config", -2, nullptr, kHasSubcommands},
      {"config|get", -3, config_get, kNotInScripts},
      {"command", -1, no_descriptions, kHasSubcommands},
      {"command|count", 2, command_count},
      {"command|docs", -2, no_documents},
      {"command|info", -2, command_info},
  };
  return kCommands;
}

}  // namespace idemsim::redis
