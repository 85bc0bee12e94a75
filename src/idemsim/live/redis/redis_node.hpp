// One private redis-server, and what we learn about its keys by watching it from outside.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "idemsim/live/process/private_servers.hpp"
#include "idemsim/live/redis/redis_connection.hpp"
#include "idemsim/models/redis/value.hpp"

namespace idemsim::live {

class RedisNode {
 public:
  struct KeyChange {
    std::string_view key;
    redis::Change change;
  };
  struct Changes {
    bool wrote = false;
    std::vector<KeyChange> keys;
  };
  struct Key {
    std::string_view name;
    redis::Kind kind;
    std::vector<std::string_view> parts;  // As describe_value() takes them.
    std::optional<WallTime> expires;
  };

  // An empty master or, given one, a replica that takes its data and is then cut off from it.
  explicit RedisNode(Arena& arena, RedisNode* master = nullptr);

  [[nodiscard]] RedisConnection connect() const { return {server_.socket_path(), arena_}; }
  // No keys or scripts, writable, and at the start of time.
  void clear();

  // Gives the keys that expired, earliest first.
  std::vector<KeyChange> set_clock(WallTime now);
  // Since the last call, in order of key.
  Changes take_changes();
  [[nodiscard]] std::optional<WallTime> next_expiry() const;
  // Those that last until `now`, sorted.
  std::vector<Key> read_keys(WallTime now);

  void evict(std::string_view key);
  [[nodiscard]] bool read_only() const { return read_only_; }
  void set_read_only(bool read_only);

 private:
  std::vector<std::string_view> key_names();
  void learn_expiries(const std::vector<std::string_view>& keys, std::vector<KeyChange>& changes);

  Arena& arena_;
  PrivateRedis server_;
  RedisConnection admin_;
  RedisConnection invalidations_;
  WallTime now_ = kWallStart;
  bool read_only_ = false;
  // Every key, as last seen.
  std::map<std::string, std::optional<WallTime>, std::less<>> expiries_;
};

}  // namespace idemsim::live
