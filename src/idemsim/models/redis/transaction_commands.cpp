// MULTI and its family, and the checks that decide whether a command runs, waits or is rejected.
#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

Reply multi(const Call& call) {
  if (std::exchange(call.client().transaction.open, true))
    fail("ERR MULTI calls can not be nested");
  return kOk;
}

Reply discard(const Call& call) {
  Transaction& transaction = call.client().transaction;
  if (!transaction.open) fail("ERR DISCARD without MULTI");
  transaction.clear();
  return kOk;
}

Reply watch(const Call& call) {
  Transaction& transaction = call.client().transaction;
  if (transaction.open) fail("ERR WATCH inside MULTI is not allowed");
  for (const std::string_view key : call.arguments.subspan(1)) {
    Entry& entry = call.keys().slot(key);
    transaction.watched.push_back({&entry, entry.version});
  }
  return kOk;
}

Reply unwatch(const Call& call) {
  call.client().transaction.watched.clear();
  return kOk;
}

bool watched_key_changed(const Call& call, const Transaction& transaction) {
  return std::ranges::any_of(transaction.watched, [&](const Transaction::Watched& key) {
    call.keys().is_live(*key.entry);
    return key.entry->version != key.version;
  });
}

Reply run_transaction(const Call& call, const Transaction& transaction) {
  if (transaction.rejected) {
    return error("EXECABORT Transaction discarded because of previous errors.");
  }
  if (watched_key_changed(call, transaction)) return kNilArray;
  const std::span<Reply> replies = call.items(transaction.queued.size());
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const auto [command, arguments] = transaction.queued[i];
    replies[i] = command->run({call.server, call.session, arguments});
  }
  return array(replies);
}

Reply exec(const Call& call) {
  Transaction& transaction = call.client().transaction;
  if (!std::exchange(transaction.open, false)) fail("ERR EXEC without MULTI");
  // It ends even if one of its commands is refused.
  return run_transaction(call, std::exchange(transaction, {}));
}

// Empty if nothing speaks against the command.
std::string objection(const Command* command, const Call& call, const Client& client) {
  if (command == nullptr) return CommandTable::instance().unknown(call.arguments);
  if (!command->accepts(call.size())) {
    return fmt::format("ERR wrong number of arguments for '{}' command", command->name);
  }
  const bool writes = command->has(kWrites) || (command->code == exec && client.transaction.writes);
  if (writes && call.server.read_only) return std::string(kReadOnly);
  if (client.subscriptions() > 0 && call.session.protocol == 2 && !command->has(kWhileSubscribed)) {
    return fmt::format(
        "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
        "allowed in this context",
        command->name);
  }
  return {};
}

}  // namespace

// These change how the replies around them are framed.
void refuse_unless_queueable(const Command& command) {
  if (command.name.ends_with("subscribe") || command.name == "hello") {
    refuse(upper_case(command.name) + " inside MULTI");
  }
}

std::optional<Reply> intercept(const Command* command, const Call& call) {
  Client unrecorded;
  Client& client = call.session.state != 0 ? call.client() : unrecorded;
  Transaction& transaction = client.transaction;
  if (std::string why = objection(command, call, client); !why.empty()) {
    transaction.rejected = transaction.open;
    if (command != nullptr && command->code == exec) {
      transaction.clear();
      why = "EXECABORT Transaction discarded because of: " +
            why.substr(why.starts_with("ERR ") ? 4 : 0);
    }
    return error(one_line(call.server.arena, why));
  }
  if (!transaction.open || command->has(kNotQueued)) return std::nullopt;
  refuse_unless_queueable(*command);
  if (!transaction.rejected && !watched_key_changed(call, transaction)) {
    transaction.writes |= command->has(kWrites);
    transaction.queued.push_back({command, call.arguments});
  }
  return status("QUEUED");
}

std::span<const Command> transaction_commands() {
  static constexpr Command kCommands[] = {
      {"multi", 1, multi, kNotInScripts | kNotQueued},
      {"exec", 1, exec, kNotInScripts | kNotQueued},
      {"discard", 1, discard, kNotInScripts | kNotQueued},
      {"watch", -2, watch, kNotInScripts | kNotQueued},
      {"unwatch", 1, unwatch, kNotInScripts},
  };
  return kCommands;
}

}  // namespace idemsim::redis
