#include "idemsim/live/redis/redis_node.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace idemsim::live {
namespace {

using redis::Change;
using redis::Kind;

std::optional<WallTime> to_expiry_time(std::int64_t pexpiretime) {
  if (pexpiretime < 0) return std::nullopt;
  return WallTime(Duration(std::min(pexpiretime, redis::kNoExpiry - 1)));
}

std::vector<std::string_view> texts_of(const redis::Reply& reply) {
  if (reply.type() == redis::Reply::Type::kBulk) return {reply.view()};
  std::vector<std::string_view> texts;
  for (const redis::Reply& item : reply.items()) texts.push_back(item.view());
  return texts;
}

std::pair<Kind, redis::Reply> read_value(RedisConnection& admin, std::string_view key) {
  const std::string_view type = admin.ask({"TYPE", key}).view();
  if (type == "string") return {Kind::kString, admin.ask({"GET", key})};
  if (type == "hash") return {Kind::kHash, admin.ask({"HGETALL", key})};
  if (type == "list") return {Kind::kList, admin.ask({"LRANGE", key, "0", "-1"})};
  if (type == "set") return {Kind::kSet, admin.ask({"SMEMBERS", key})};
  return {Kind::kSortedSet, admin.ask({"ZRANGE", key, "0", "-1", "WITHSCORES"})};
}

}  // namespace

RedisNode::RedisNode(Arena& arena, RedisNode* master)
    : arena_(arena),
      server_({.virtual_clock = true,
               .loopback_port = true,
               .replica_of = master != nullptr ? &master->server_ : nullptr,
               // Past these sizes a hash lists its fields in an order that differs in each process.
               .arguments = {"--hash-max-listpack-entries", "100000", "--hash-max-listpack-value",
                             "1mb"}}),
      admin_(connect()),
      invalidations_(connect()) {
  if (master != nullptr) {
    // Its clock stays here until it is promoted, so that nothing expires meanwhile.
    now_ = master->now_;
    server_.set(now_);
    admin_.ask({"REPLICAOF", "NO", "ONE"});
    std::vector<KeyChange> unreported;
    learn_expiries(key_names(), unreported);
  }
  // Tracking names every key that is modified. Its messages need a subscriber, and one on a shard
  // channel is invisible to the commands that the model has, as keyspace notifications are not.
  const std::string id = std::to_string(invalidations_.ask({"CLIENT", "ID"}).integer());
  invalidations_.ask({"SSUBSCRIBE", "idemsim"});
  admin_.ask({"CLIENT", "TRACKING", "ON", "BCAST", "REDIRECT", id});
}

void RedisNode::clear() {
  set_read_only(false);
  admin_.ask({"FLUSHALL"});
  admin_.ask({"SCRIPT", "FLUSH"});
  invalidations_.drain();
  expiries_.clear();
  set_clock(kWallStart);
}

std::vector<RedisNode::KeyChange> RedisNode::set_clock(WallTime now) {
  if (now == now_) return {};
  now_ = now;
  server_.set(now);
  std::set<std::pair<WallTime, std::string_view>> due;
  for (const auto& [key, expires] : expiries_) {
    if (expires && *expires <= now) due.emplace(*expires, arena_.copy(key));
  }
  std::vector<KeyChange> expired;
  if (due.empty()) return expired;
  // Whether a key is gone is for the server to say. A replica would only hide it.
  const bool was_read_only = read_only_;
  set_read_only(false);
  for (const auto& [expires, key] : due) {
    if (admin_.ask({"EXISTS", key})) continue;
    expiries_.erase(expiries_.find(key));
    expired.push_back({key, Change::kExpired});
  }
  invalidations_.drain();
  set_read_only(was_read_only);
  return expired;
}

RedisNode::Changes RedisNode::take_changes() {
  std::set<std::string_view> modified;
  bool flushed = false;
  for (const redis::Reply& message : invalidations_.drain()) {
    const redis::Reply keys = message.items().back();
    flushed |= keys.nil();
    for (const redis::Reply& key : keys.items()) modified.insert(key.view());
  }
  if (flushed) {
    for (const auto& [key, expires] : expiries_) modified.insert(arena_.copy(key));
  }
  Changes changes{.wrote = !modified.empty()};
  learn_expiries({modified.begin(), modified.end()}, changes.keys);
  return changes;
}

void RedisNode::learn_expiries(const std::vector<std::string_view>& keys,
                               std::vector<KeyChange>& changes) {
  bool vanished = false;
  for (const std::string_view key : keys) {
    const std::int64_t time = admin_.ask({"PEXPIRETIME", key}).integer();
    if (time != -2) {
      const bool added = expiries_.insert_or_assign(std::string(key), to_expiry_time(time)).second;
      changes.push_back({key, added ? Change::kCreated : Change::kUpdated});
      continue;
    }
    vanished = true;
    if (expiries_.erase(std::string(key)) > 0) changes.push_back({key, Change::kDeleted});
  }
  // Our own question expires a key that was set with a time in the past.
  if (vanished) invalidations_.drain();
}

std::optional<WallTime> RedisNode::next_expiry() const {
  std::optional<WallTime> first;
  for (const auto& [key, expires] : expiries_) {
    if (expires) first = std::min(first.value_or(WallTime::max()), *expires + Duration(1));
  }
  return first;
}

std::vector<std::string_view> RedisNode::key_names() {
  std::vector<std::string_view> names = texts_of(admin_.ask({"KEYS", "*"}));
  std::ranges::sort(names);
  return names;
}

std::vector<RedisNode::Key> RedisNode::read_keys(WallTime now) {
  std::vector<Key> keys;
  for (const std::string_view name : key_names()) {
    const auto expires = to_expiry_time(admin_.ask({"PEXPIRETIME", name}).integer());
    if (expires && *expires < now) continue;
    const auto [kind, value] = read_value(admin_, name);
    keys.push_back({name, kind, texts_of(value), expires});
  }
  return keys;
}

void RedisNode::evict(std::string_view key) {
  const bool was_read_only = read_only_;
  set_read_only(false);
  admin_.ask({"DEL", key});
  set_read_only(was_read_only);
}

// As a replica of itself it never syncs, so it keeps its data and refuses writes.
void RedisNode::set_read_only(bool read_only) {
  if (std::exchange(read_only_, read_only) == read_only) return;
  if (read_only) {
    admin_.ask({"REPLICAOF", "127.0.0.1", std::to_string(server_.port())});
  } else {
    admin_.ask({"REPLICAOF", "NO", "ONE"});
  }
}

}  // namespace idemsim::live
