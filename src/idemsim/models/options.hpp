// The parts of a scenario that configure the models. docs/scenarios.md describes each key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "idemsim/sim/random.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

struct WorkloadOptions {
  std::string effect = "sql-insert";
  std::uint32_t operations = 2;
  std::uint32_t users = 1;
  // Every second operation undoes the one before it, once that one has been answered.
  bool undo = false;
  Duration think{};  // Between one caller's operations.
  std::string key_prefix;
  std::string payload;  // Added to every request's payload.
};

enum class CallerKind : std::uint8_t { kHttp, kDubbo, kRocketMq, kDoubleClick };
enum class Balancer : std::uint8_t { kRandom, kRoundRobin, kSticky };
enum class KeyPolicy : std::uint8_t {
  kKeep,        // One key an operation.
  kRegenerate,  // A new key for each attempt and click.
  kMessageId,   // RocketMQ's msgId, which is new each time the application sends.
  kShare,       // Pairs of operations by two users have one key.
  kReuse,       // Pairs of operations by one user have one key.
  kMixed,       // Triples have one key: two by one user, and one by another.
};

struct CallerOptions {
  CallerKind kind = CallerKind::kHttp;
  std::uint32_t count = 2;
  KeyPolicy keys = KeyPolicy::kKeep;
  // Left out, these two are the defaults of the kind's real client.
  std::optional<Duration> timeout;
  std::optional<std::uint32_t> attempts;
  Duration backoff{100};
  Duration backoff_max{2000};
  Ratio jitter{1, 4};
  bool backoff_after_timeout = true;
  Balancer balancer = Balancer::kRandom;
  std::uint32_t clicks = 3;
  Duration click_gap{5};

  [[nodiscard]] Duration timeout_or_default() const {
    return timeout.value_or(std::chrono::seconds(kind == CallerKind::kRocketMq ? 3 : 1));
  }
  [[nodiscard]] std::uint32_t attempts_or_default() const {
    return attempts.value_or(over_http() ? 5 : 3);
  }
  [[nodiscard]] bool over_http() const {
    return kind == CallerKind::kHttp || kind == CallerKind::kDoubleClick;
  }
};

struct ClusterOptions {
  std::uint32_t servers = 3;
  Duration latency_min{1};
  Duration latency_max{5};
  Duration restart{1000};
  std::string database = "postgresql";
  // Database connections for each server, and how long to wait for one: HikariCP's defaults.
  std::uint32_t pool = 10;
  Duration pool_timeout{30'000};
  std::uint32_t redis_replicas = 0;
  bool shared_worker_id = false;
};

struct GatewayOptions {
  Duration retention = kDurationMax;
  Ratio declines;
  bool replay_errors = false;
  Duration timeout{};  // Of the servers' calls; 0 waits for ever.
};

// RocketMQ's defaults.
struct BrokerOptions {
  std::uint32_t queues = 4;
  std::uint32_t redeliveries = 16;
  Duration consume_timeout = std::chrono::minutes(15);
  Duration offset_interval = std::chrono::seconds(5);
  Duration silence_max = std::chrono::seconds(120);
};

}  // namespace idemsim
