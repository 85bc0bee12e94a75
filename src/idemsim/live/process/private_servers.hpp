// Real servers that idemsim starts for itself, empty, on a Unix socket in a temporary folder. They
// are ready once constructed. If a server is not installed, an InputError says what to install.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/live/process/child_process.hpp"
#include "idemsim/live/process/process_clock.hpp"
#include "idemsim/live/process/temp_folder.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim::live {

class PrivateServer {
 public:
  // Only on the virtual clock, which starts at kWallStart. See ProcessClock::set.
  void set(WallTime now) { clock().set(now); }
  ProcessClock& clock();

  // Polls `ready` for up to a minute. Meanwhile time passes for the server's timers, though not on
  // its wall clock, so that its background work goes on. `goal` is for the error: "start".
  void wait_until(std::string_view goal, const std::function<bool()>& ready);
  // The end of the server's log.
  [[nodiscard]] std::string output() const { return process_->output(); }

 protected:
  explicit PrivateServer(bool virtual_clock);
  ~PrivateServer() = default;

  [[nodiscard]] const TempFolder& folder() const { return folder_; }
  void start(Command command, const std::function<bool()>& ready);
  // Runs the timers that are due a tenth of a second later.
  void tick();

 private:
  TempFolder folder_;
  std::optional<ProcessClock> clock_;
  std::optional<ChildProcess> process_;
};

class PrivateRedis;

struct RedisOptions {
  bool virtual_clock = false;
  // Also listens on a free loopback port, which a master needs.
  bool loopback_port = false;
  // Starts as a replica of this server, and is in step with it once constructed.
  PrivateRedis* replica_of = nullptr;
  std::vector<std::string> arguments;  // Further ones: {"--maxmemory", "1mb"}.
};

// On the virtual clock, TIME and expiry follow set() from the next command on.
class PrivateRedis : public PrivateServer {
 public:
  explicit PrivateRedis(const RedisOptions& options = {});

  [[nodiscard]] std::filesystem::path socket_path() const { return folder().path() / "redis.sock"; }
  // 0 without RedisOptions::loopback_port.
  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  std::uint16_t port_;
};

struct PostgresOptions {
  bool virtual_clock = false;
  std::vector<std::string> settings;  // Further ones: {"deadlock_timeout=10ms"}.
};

// On the virtual clock, now(), clock_timestamp(), pg_sleep(), lock_timeout, statement_timeout and
// deadlock_timeout all follow set(). So a deadlock is found only once the time has been moved
// deadlock_timeout past the start of the wait. Timeouts fire soon after set() returns, not before.
class PrivatePostgres : public PrivateServer {
 public:
  explicit PrivatePostgres(const PostgresOptions& options = {});

  // For PQconnectdb: a superuser, in the database "postgres", with UTF-8, the C locale and UTC.
  [[nodiscard]] std::string connection_string() const;
};

}  // namespace idemsim::live
