// Commands for keys of any kind: existence, expiry, renaming and listing.
#include <string>
#include <vector>

#include "idemsim/models/redis/commands.hpp"
#include "idemsim/models/redis/contents.hpp"
#include "idemsim/models/redis/expiry.hpp"

namespace idemsim::redis {
namespace {

template <bool Erase>
Reply count_keys(const Call& call) {
  std::int64_t count = 0;
  for (const std::string_view key : call.arguments.subspan(1)) {
    if (Entry* entry = call.keys().find(key)) {
      if (Erase) call.keys().erase(*entry);
      ++count;
    }
  }
  return integer(count);
}

Reply type(const Call& call) {
  const Entry* entry = call.keys().find(call[1]);
  return status(kind_name(entry != nullptr ? entry->value.kind : Kind::kNone));
}

template <bool OnlyIfAbsent>
Reply rename_key(const Call& call) {
  Entry* from = call.keys().find(call[1]);
  if (from == nullptr) fail("ERR no such key");
  Entry& to = call.keys().slot(call[2]);
  if (OnlyIfAbsent && to.exists()) return integer(0);
  if (&to != from) {
    call.keys().assign(to, from->value);
    call.keys().erase(*from);
  }
  return OnlyIfAbsent ? integer(1) : kOk;
}

template <TimeForm Form>
Reply expire_key(const Call& call) {
  bool nx = false;
  bool xx = false;
  bool gt = false;
  bool lt = false;
  for (const std::string_view word : call.arguments.subspan(3)) {
    if (is_keyword(word, "nx")) {
      nx = true;
    } else if (is_keyword(word, "xx")) {
      xx = true;
    } else if (is_keyword(word, "gt")) {
      gt = true;
    } else if (is_keyword(word, "lt")) {
      lt = true;
    } else {
      call.fail_naming("ERR Unsupported option {}", word);
    }
  }
  if (nx && (xx || gt || lt)) {
    fail("ERR NX and XX, GT or LT options at the same time are not compatible");
  }
  if (gt && lt) fail("ERR GT and LT options at the same time are not compatible");
  const std::int64_t expires = to_expiry(call, Form, to_integer(call[2]), INT64_MIN);
  Entry* entry = call.keys().find(call[1]);
  if (entry == nullptr) return integer(0);
  const std::int64_t current = entry->value.expires;
  if ((nx && current != kNoExpiry) || (xx && current == kNoExpiry) || (gt && expires <= current) ||
      (lt && expires >= current)) {
    return integer(0);
  }
  expire_at(call.keys(), *entry, expires);
  return integer(1);
}

template <TimeForm Form>
Reply time_to_live(const Call& call) {
  const Entry* entry = call.keys().find(call[1]);
  if (entry == nullptr) return integer(-2);
  if (entry->value.expires == kNoExpiry) return integer(-1);
  const std::uint64_t time = static_cast<std::uint64_t>(entry->value.expires) -
                             static_cast<std::uint64_t>(is_relative(Form) ? call.keys().now() : 0);
  return integer(in_seconds(Form) ? (time + 500) / 1000 : time);
}

Reply persist(const Call& call) {
  Entry* entry = call.keys().find(call[1]);
  if (entry == nullptr || entry->value.expires == kNoExpiry) return integer(0);
  call.keys().set_expiry(*entry, kNoExpiry);
  return integer(1);
}

bool key_matches(const Call& call, Entry& entry, std::string_view pattern) {
  return call.keys().is_live(entry) && (pattern == "*" || glob_matches(pattern, entry.name.text));
}

Reply list_keys(const Call& call) {
  std::vector<Reply> found;
  for (Entry* entry : call.keys().entries()) {
    if (key_matches(call, *entry, call[1])) found.push_back(bulk(entry->name.text));
  }
  return call.aggregate(Reply::Type::kArray, found);
}

// The cursor is a position among the entries, which never move.
Reply scan(const Call& call) {
  auto cursor = static_cast<std::size_t>(to_integer(call[1], "ERR invalid cursor"));
  std::string_view pattern = "*";
  std::optional<std::string_view> kind;
  std::int64_t count = 10;
  for (std::size_t i = 2; i < call.size(); i += 2) {
    if (i + 1 == call.size()) fail(kSyntaxError);
    if (is_keyword(call[i], "match")) {
      pattern = call[i + 1];
    } else if (is_keyword(call[i], "type")) {
      kind = call[i + 1];
    } else if (is_keyword(call[i], "count")) {
      count = to_integer(call[i + 1]);
      if (count < 1) fail(kSyntaxError);
    } else {
      fail(kSyntaxError);
    }
  }
  const std::span<Entry* const> entries = call.keys().entries();
  std::vector<Reply> found;
  for (; cursor < entries.size() && count > 0; ++cursor) {
    Entry& entry = *entries[cursor];
    if (key_matches(call, entry, pattern) &&
        (!kind || is_keyword(*kind, kind_name(entry.value.kind)))) {
      found.push_back(bulk(entry.name.text));
    }
    if (entry.exists()) --count;
  }
  const std::string next = std::to_string(cursor < entries.size() ? cursor : 0);
  return call.aggregate(Reply::Type::kArray, {bulk(call.server.arena.copy(next)),
                                              call.aggregate(Reply::Type::kArray, found)});
}

Reply dbsize(const Call& call) {
  return integer(std::ranges::count_if(call.keys().entries(),
                                       [&](Entry* entry) { return call.keys().is_live(*entry); }));
}

Reply flush_keys(const Call& call) {
  if (call.size() > 2 ||
      (call.size() == 2 && !is_keyword(call[1], "sync") && !is_keyword(call[1], "async"))) {
    fail(kSyntaxError);
  }
  for (Entry* entry : call.keys().entries()) {
    if (call.keys().is_live(*entry)) call.keys().erase(*entry);
  }
  return kOk;
}

}  // namespace

std::span<const Command> key_commands() {
  static constexpr Command kCommands[] = {
      {"del", -2, count_keys<true>, kWrites},
      {"unlink", -2, count_keys<true>, kWrites},
      {"exists", -2, count_keys<false>},
      {"touch", -2, count_keys<false>},
      {"type", 2, type},
      {"rename", 3, rename_key<false>, kWrites},
      {"renamenx", 3, rename_key<true>, kWrites},
      {"expire", -3, expire_key<TimeForm::kEx>, kWrites},
      {"pexpire", -3, expire_key<TimeForm::kPx>, kWrites},
      {"expireat", -3, expire_key<TimeForm::kExAt>, kWrites},
      {"pexpireat", -3, expire_key<TimeForm::kPxAt>, kWrites},
      {"ttl", 2, time_to_live<TimeForm::kEx>},
      {"pttl", 2, time_to_live<TimeForm::kPx>},
      {"expiretime", 2, time_to_live<TimeForm::kExAt>},
      {"pexpiretime", 2, time_to_live<TimeForm::kPxAt>},
      {"persist", 2, persist, kWrites},
      {"keys", 2, list_keys},
      {"scan", -2, scan},
      {"dbsize", 1, dbsize},
      {"flushdb", -1, flush_keys, kWrites},
      {"flushall", -1, flush_keys, kWrites},
  };
  return kCommands;
}

}  // namespace idemsim::redis
