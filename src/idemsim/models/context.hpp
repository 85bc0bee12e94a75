// All that a strategy can reach: stores, the business code, time, randomness and its process.
// Each handler and background task has its own, which lives until the run ends.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "idemsim/models/broker_client.hpp"
#include "idemsim/models/gateway_client.hpp"
#include "idemsim/models/redis_client.hpp"
#include "idemsim/models/request.hpp"
#include "idemsim/models/setting.hpp"
#include "idemsim/models/sql_client.hpp"
#include "idemsim/sim/awaiters.hpp"
#include "idemsim/sim/response.hpp"

namespace idemsim {

class Server;
class ServerFiber;
struct Cluster;

// The key for a keyed gateway charge, in place of the request's own.
struct GatewayKey {
  explicit GatewayKey(std::string key) : text(std::move(key)) {}
  std::string text;
};

// A task that runs beside the one that spawned it, and outlives it unless it is cancelled.
class Job {
 public:
  Job() = default;
  explicit Job(ServerFiber& fiber) : fiber_(&fiber) {}

  void cancel() const;
  [[nodiscard]] bool running() const;
  // Waits until it has ended, in any way.
  Wait join() const;

 private:
  ServerFiber* fiber_ = nullptr;
};

class Context {
 public:
  Context(Cluster& cluster, Server& server, Fiber& fiber, const Request* request)
      : redis(cluster, server, fiber.engine().arena),
        sql(cluster, server),
        gateway(cluster),
        broker(cluster),
        cluster_(cluster),
        server_(server),
        fiber_(fiber),
        request_(request) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  RedisClient redis;
  SqlClient sql;
  GatewayClient gateway;
  BrokerClient broker;

  // The scenario's business code, for the current request. With no transaction, each of its
  // statements commits alone.
  Task<Response> business() { return run_business(nullptr, nullptr); }
  Task<Response> business(Transaction& tx) { return run_business(&tx, nullptr); }
  Task<Response> business(const GatewayKey& key) { return run_business(nullptr, &key); }
  Task<Response> business(Transaction& tx, const GatewayKey& key) {
    return run_business(&tx, &key);
  }
  [[nodiscard]] bool effect_is_external() const;
  // Takes Request::stored(), and makes that request the current one.
  const Request& restore(std::string_view stored);

  template <class T>
  [[nodiscard]] T setting(const Setting<T>& wanted) const {
    const auto* value = std::get_if<typename Setting<T>::Stored>(find_setting(wanted.hash));
    if (value == nullptr) refuse_setting(wanted.name);
    return *value;
  }

  static Sleep sleep(Duration duration) { return Sleep(duration); }
  static Wait wait(Signal& signal, Duration timeout = kDurationMax) { return {signal, timeout}; }
  // Fails as a call would.
  Raise raise(std::string_view message);

  // This node's wall clock, which skew moves.
  WallTime now();
  // This node's monotonic clock, which it does not.
  [[nodiscard]] Time steady_now() const {
    const Time now = fiber_.engine().now();
    fiber_.learn(now.time_since_epoch());
    return now;
  }

  std::string random_id();
  Duration random_duration(Duration min, Duration max);

  // The process's one T, made on first use and lost in a crash.
  template <class T>
  T& memory() {
    static char tag = 0;
    std::shared_ptr<void>& slot = memory_slot(&tag);
    if (!slot) slot = std::make_shared<T>();
    return *static_cast<T*>(slot.get());
  }

  // `name` has letters, digits and hyphens.
  Job spawn(std::string_view name, std::function<Task<>(Context&)> task);

  // Different for each life of each server.
  [[nodiscard]] std::string process_id() const;
  // Of the pooled thread that runs this task, and that will run others afterwards.
  std::uint32_t thread_id();
  // For Snowflake ids: the server's number, unless the scenario has all share one.
  [[nodiscard]] std::uint32_t worker_id() const;

 private:
  friend class Business;
  friend class ServerFiber;

  Task<Response> run_business(Transaction* transaction, const GatewayKey* key);
  [[nodiscard]] const SettingValue* find_setting(std::uint64_t hash) const;
  [[noreturn]] void refuse_setting(std::string_view name) const;
  std::shared_ptr<void>& memory_slot(const void* tag);
  Random next_random();

  Cluster& cluster_;
  Server& server_;
  Fiber& fiber_;
  const Request* request_;
  std::uint32_t draws_ = 0;
  std::uint32_t spawned_ = 0;
  std::uint32_t thread_ = 0;
};

}  // namespace idemsim
