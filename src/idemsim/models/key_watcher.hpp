// Follows who made each Redis key and how it ended: for the count of leases that expired under
// their holder, for scenarios' own properties, and for the spans of a trace.
#pragma once

#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "idemsim/models/redis_client.hpp"

namespace idemsim {

class KeyWatcher {
 public:
  explicit KeyWatcher(RedisNode& node) : node_(node) {}

  void begin_run();
  // `cause` is null when no command is running.
  void changed(std::string_view key, redis::Change change, const RedisCall* cause);
  // Opens or extends the span of each key that the last command left with a TTL.
  void trace_leases();
  // Ends the spans of keys that a fault has removed.
  void sweep(std::string_view how);

 private:
  struct Life {
    const RedisCall* creation = nullptr;
    const Endpoint* creator = nullptr;
    RecordIndex span = kNoRecord;
  };

  void expired(std::string_view key, const Life& life);
  void end_span(Life& life, std::string_view how);

  RedisNode& node_;
  boost::unordered_flat_map<std::string_view, Life> lives_;
  std::vector<std::string_view> touched_;
};

}  // namespace idemsim
