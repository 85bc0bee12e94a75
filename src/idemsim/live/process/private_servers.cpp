#include "idemsim/live/process/private_servers.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <pwd.h>

#include "idemsim/live/process/loopback.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

constexpr std::chrono::seconds kServerPatience{60};

// Looks in `preferred`, then along PATH.
std::filesystem::path find_program(std::string_view name, std::string_view package,
                                   std::string_view preferred = {}) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(fmt::format("{}:{}", preferred, path == nullptr ? "" : path));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto program = std::filesystem::path(folder) / name;
    if (!folder.empty() && access(program.c_str(), X_OK) == 0) return absolute(program);
  }
  throw InputError(
      fmt::format("{} was not found. Install it; on Debian: apt-get install {}", name, package));
}

// PostgreSQL refuses to run as root, so root gives the folder to "nobody" and runs it as that.
std::optional<Account> leave_root(const std::filesystem::path& folder) {
  if (geteuid() != 0) return std::nullopt;
  const passwd* nobody = getpwnam("nobody");
  if (nobody == nullptr) throw InputError("as root, PostgreSQL needs the account \"nobody\"");
  const Account account{nobody->pw_uid, nobody->pw_gid};
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    checked(chown(file.path().c_str(), account.user, account.group), "chown");
  }
  checked(chown(folder.c_str(), account.user, account.group), "chown");
  return account;
}

// The last line of postmaster.pid, which pg_ctl reads too.
bool postgres_is_ready(const std::filesystem::path& data) {
  std::ifstream file(data / "postmaster.pid");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("ready")) return true;
  }
  return false;
}

}  // namespace

PrivateServer::PrivateServer(bool virtual_clock) {
  if (virtual_clock) clock_.emplace(folder_);
}

ProcessClock& PrivateServer::clock() {
  invariant(clock_.has_value(), "this server runs on the real clock");
  return *clock_;
}

void PrivateServer::tick() {
  if (clock_) clock_->advance(Duration{100}, clock_->wall());
}

void PrivateServer::wait_until(std::string_view goal, const std::function<bool()>& ready) {
  process_->wait_until(goal, kServerPatience, [&] {
    if (ready()) return true;
    tick();
    return false;
  });
}

void PrivateServer::start(Command command, const std::function<bool()>& ready) {
  if (clock_) command.environment = clock_->environment();
  process_.emplace(command, folder_);
  wait_until("start", ready);
  if (clock_ && !clock_->attached()) process_->fail("did not load the virtual clock");
}

PrivateRedis::PrivateRedis(const RedisOptions& options)
    : PrivateServer(options.virtual_clock),
      port_(options.loopback_port ? free_loopback_port() : 0) {
  std::vector<std::string> arguments{find_program("redis-server", "redis-server")};
  const auto add = [&](std::initializer_list<std::string> words) {
    arguments.insert(arguments.end(), words);
  };
  add({"--port", std::to_string(port_), "--bind", "127.0.0.1", "--unixsocket", socket_path()});
  add({"--dir", folder().path(), "--save", "", "--repl-diskless-sync", "no"});
  // Jumps of the clock must not look like a silent peer.
  add({"--repl-timeout", "2000000000"});
  PrivateRedis* master = options.replica_of;
  if (master != nullptr) {
    invariant(master->port() != 0, "a master needs RedisOptions::loopback_port");
    add({"--replicaof", "127.0.0.1", std::to_string(master->port())});
  }
  arguments.insert(arguments.end(), options.arguments.begin(), options.arguments.end());

  start({.arguments = arguments}, [&] {
    if (master == nullptr) return output().find("eady to accept connections") != std::string::npos;
    master->tick();
    return output().find("sync: Finished with success") != std::string::npos;
  });
}

PrivatePostgres::PrivatePostgres(const PostgresOptions& options)
    : PrivateServer(options.virtual_clock) {
  const auto initdb = find_program("initdb", "postgresql", "/usr/lib/postgresql/15/bin");
  const auto data = folder().path() / "data";
  const std::optional<Account> account = leave_root(folder().path());

  ChildProcess setup({.arguments = {initdb, "--pgdata", data, "--username=idemsim", "--auth=trust",
                                    "--encoding=UTF8", "--no-locale", "--no-sync"},
                      .environment = {{"TZ", "UTC"}},
                      .account = account},
                     folder());
  setup.wait_until("create a database", kServerPatience, [&] { return setup.exit_status() == 0; });

  std::vector<std::string> arguments{canonical(initdb).replace_filename("postgres"), "-D", data,
                                     "-k", folder().path()};
  for (const char* setting :
       {"listen_addresses=", "port=5432", "fsync=off", "synchronous_commit=off",
        "full_page_writes=off", "autovacuum=off", "jit=off", "shared_buffers=32MB",
        "dynamic_shared_memory_type=mmap"}) {
    arguments.push_back(fmt::format("--{}", setting));
  }
  for (const std::string& setting : options.settings) arguments.push_back("--" + setting);
  // SIGQUIT stops it at once, and lets it remove its System V shared memory.
  start({.arguments = arguments, .account = account, .stop_signal = SIGQUIT},
        [&] { return postgres_is_ready(data); });
}

std::string PrivatePostgres::connection_string() const {
  std::string host;
  for (const char c : folder().path().string()) {
    if (c == '\'' || c == '\\') host += '\\';
    host += c;
  }
  // The empty hostaddr overrides PGHOSTADDR, which would send libpq to another server.
  return fmt::format("host='{}' hostaddr='' port=5432 user=idemsim dbname=postgres options=''",
                     host);
}

}  // namespace idemsim::live
