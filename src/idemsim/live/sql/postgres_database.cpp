// PostgreSQL decides everything: who waits, and which timer fires. Only the operating system's part
// is taken from it. A session that waits is frozen, and sessions are thawed one at a time, the one
// with the oldest statement first, so that a race between them always ends the same way.
#include "idemsim/live/sql/postgres_database.hpp"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "idemsim/live/sql/backend.hpp"
#include "idemsim/live/sql/server_tables.hpp"
#include "idemsim/models/sql/plan.hpp"
#include "idemsim/models/sql/time_text.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using sql::Command;
using sql::Setting;
using sql::TransactionState;

// A lock that the server has not granted.
struct LockWait {
  std::string lock;
  WallTime start;

  bool operator==(const LockWait&) const = default;
};

struct RealSession {
  struct Level {
    std::string savepoint;
    sql::Settings settings;
  };

  sql::SessionId id{};
  std::unique_ptr<Backend> backend;  // None once the connection is closed.
  const sql::Plan* statement = nullptr;
  WallTime statement_start;
  WallTime idle_start;
  std::optional<LockWait> wait;
  bool leaving = false;
  bool has_set = false;
  sql::Settings settings;
  // The settings at BEGIN and at each savepoint, since an aborted transaction cannot be asked.
  std::vector<Level> levels;
};

class RealDatabase final : public PostgresDatabase {
 public:
  RealDatabase(PrivatePostgres& server, Arena& arena)
      : server_(server), arena_(arena), monitor_(server.connection_string()), tables_(monitor_) {
    set_clock(kWallStart);
  }

  void set_up(std::string_view script, std::span<const sql::Value> parameters) override {
    std::unique_ptr<Backend> backend = take_backend();
    scratch_.reset();
    backend->ask(std::string(script), scratch_, parameters);
    planner_->set_up(script, parameters);
    keep_for_later(std::move(backend));
  }

  void reset() override {
    // A frozen session cannot be used again.
    for (RealSession* session : watched_) session->backend.reset();
    for (RealSession& session : sessions_) {
      if (session.backend != nullptr) keep_for_later(std::move(session.backend));
    }
    watched_.clear();
    sessions_.clear();
    completions_.clear();
    set_clock(kWallStart);
    planner_arena_.reset();
    planner_->reset();
    if (!std::exchange(running_, true)) tables_.keep_as_initial();
    tables_.restore_initial();
  }

  const sql::Statement& prepare(std::string_view text) override { return planner_->prepare(text); }

  sql::SessionId connect() override {
    const auto id = static_cast<sql::SessionId>(sessions_.size());
    sessions_.push_back({.id = id, .backend = take_backend()});
    return id;
  }

  void disconnect(sql::SessionId id, WallTime now) override {
    advance(now);
    RealSession& session = sessions_.at(static_cast<std::size_t>(id));
    // A blocked process would not notice a closed socket, and its answer is still wanted.
    session.leaving = true;
    if (session.wait) return;
    close(session);
    move_sessions();
  }

  bool execute(sql::SessionId id, const sql::Statement& statement,
               std::span<const sql::Value> parameters, WallTime now, sql::Result& result) override {
    advance(now);
    RealSession& session = sessions_.at(static_cast<std::size_t>(id));
    invariant(!session.wait && !session.leaving, "a session that executes is open and idle");
    if (session.backend == nullptr) {
      result = {.error = &sql::kSessionClosed};
      return true;
    }
    std::erase(watched_, &session);
    watched_.push_back(&session);
    session.statement = &static_cast<const sql::Plan&>(statement);
    session.statement_start = now;
    session.backend->thaw();
    session.backend->send(statement.text, parameters);
    const bool done = run(session);
    if (done) result = finish(session);
    move_sessions();
    return done;
  }

  std::optional<sql::Completion> take_completion() override {
    if (completions_.empty()) return std::nullopt;
    const sql::Completion completion = completions_.front();
    completions_.pop_front();
    return completion;
  }

  // Says when to look again. Whether anything then happens is up to the server.
  std::optional<WallTime> next_deadline() override {
    WallTime next = WallTime::max();
    const auto consider = [&](const RealSession& session, Setting timeout, WallTime start) {
      const WallTime deadline = session.settings.deadline(timeout, start);
      if (deadline > now_) next = std::min(next, deadline);
    };
    for (const RealSession* session : watched_) {
      if (session->wait) {
        consider(*session, Setting::kDeadlockTimeout, session->wait->start);
        consider(*session, Setting::kLockTimeout, session->wait->start);
        consider(*session, Setting::kStatementTimeout, session->statement_start);
      } else {
        consider(*session, Setting::kIdleTimeout, session->idle_start);
      }
    }
    return next == WallTime::max() ? std::nullopt : std::optional(next);
  }

  void advance(WallTime now) override {
    while (now_ < now) {
      set_clock(std::min(now, next_deadline().value_or(now)));
      move_sessions();
    }
  }

  std::vector<StateEntry> dump() override { return tables_.dump(); }
  std::size_t stored_bytes() override { return running_ ? tables_.bytes_added() : 0; }
  std::map<std::string, std::size_t> count_rows() override { return tables_.count_rows(); }

 private:
  void set_clock(WallTime now) {
    now_ = now;
    server_.set(now);
  }

  std::unique_ptr<Backend> take_backend() {
    if (spare_.empty()) spare_.push_back(std::make_unique<Backend>(server_.connection_string()));
    std::unique_ptr<Backend> backend = std::move(spare_.back());
    spare_.pop_back();
    return backend;
  }

  void keep_for_later(std::unique_ptr<Backend> backend) {
    backend->start_afresh();
    spare_.push_back(std::move(backend));
  }

  void close(RealSession& session) {
    std::erase(watched_, &session);
    session.backend.reset();
  }

  std::optional<LockWait> find_wait(const Backend& backend) {
    scratch_.reset();
    // The start of a wait is shown once its timers are running.
    const sql::Result waits =
        monitor_.ask(fmt::format("SELECT lock::text, waitstart FROM pg_locks lock WHERE pid = {} "
                                 "AND NOT granted AND waitstart IS NOT NULL",
                                 backend.process()),
                     scratch_);
    if (waits.count() == 0) return std::nullopt;
    return LockWait{waits.text(), waits.at(0, 1).timestamp()};
  }

  // Lets the session's statement run until it ends, or until it sleeps on a lock.
  bool run(RealSession& session) {
    Backend& backend = *session.backend;
    backend.wait_until([&] {
      session.wait = !backend.answered() && backend.asleep() ? find_wait(backend) : std::nullopt;
      // Nobody else is running, so if it is asleep again without an answer, it is in that wait.
      const bool waits = session.wait && backend.asleep();
      if (backend.answered()) session.wait.reset();
      return session.wait ? waits : backend.answered();
    });
    if (session.wait) backend.freeze();
    return !session.wait;
  }

  sql::Result finish(RealSession& session) {
    sql::Result result = session.backend->take_answer(arena_);
    const Command command = session.statement->command;
    // ROLLBACK TO has the tag of ROLLBACK, and an error has none.
    if (command == Command::kRollbackTo || result.error != nullptr) result.command = command;
    if (session.leaving || session.backend->closed()) {
      close(session);
      return result;
    }
    follow_settings(session, result);
    session.idle_start = now_;
    if (result.state != TransactionState::kIdle && session.settings[Setting::kIdleTimeout] > 0) {
      session.backend->freeze();
    } else {
      std::erase(watched_, &session);
    }
    return result;
  }

  void follow_settings(RealSession& session, const sql::Result& result) {
    auto& levels = session.levels;
    const std::string& savepoint = session.statement->savepoint;
    if (result.state == TransactionState::kAborted) {
      session.settings = levels.back().settings;
      return;
    }
    session.has_set |= result.command == Command::kSet;
    if (session.has_set) read_settings(session);
    if (result.state == TransactionState::kIdle) {
      levels.clear();
    } else if (levels.empty() || result.command == Command::kSavepoint) {
      levels.push_back({savepoint, session.settings});
    } else if (!savepoint.empty()) {
      while (levels.back().savepoint != savepoint) levels.pop_back();
      if (result.command == Command::kRelease) levels.pop_back();
    }
  }

  // Unlike a SELECT, SHOW takes no snapshot.
  void read_settings(RealSession& session) {
    for (const auto& [name, setting] : sql::kSettingNames) {
      if (setting == Setting::kDefaultIsolation) continue;
      const std::string value = session.backend->ask(fmt::format("SHOW {}", name), scratch_).text();
      session.settings[setting] = static_cast<std::int32_t>(sql::parse_interval(value).count());
    }
  }

  // Thaws one session. Returns whether that changed anything.
  bool move(RealSession& session) {
    Backend& backend = *session.backend;
    const std::optional<LockWait> before = session.wait;
    backend.thaw();
    if (before) {
      if (!run(session)) return session.wait != before;
      completions_.push_back({session.id, finish(session)});
      return true;
    }
    backend.wait_until([&] { return backend.answered() || backend.asleep(); });
    if (!backend.ending()) {
      backend.freeze();
      return false;
    }
    backend.wait_until([&] { return backend.answered(); });
    completions_.push_back({session.id, backend.take_answer(arena_)});
    close(session);
    return true;
  }

  void move_sessions() {
    for (std::size_t next = 0; next < watched_.size();) next = move(*watched_[next]) ? 0 : next + 1;
  }

  PrivatePostgres& server_;
  Arena& arena_;
  Arena scratch_;
  // Only prepares statements, so that both databases refuse the same ones.
  Arena planner_arena_;
  std::unique_ptr<sql::Database> planner_ = sql::make_model(planner_arena_);
  Backend monitor_;
  ServerTables tables_;
  bool running_ = false;
  WallTime now_;

  std::vector<std::unique_ptr<Backend>> spare_;
  std::deque<RealSession> sessions_;
  std::vector<RealSession*> watched_;  // Frozen, by the age of their latest statement.
  std::deque<sql::Completion> completions_;
};

}  // namespace

PostgresOptions PostgresDatabase::server_options() {
  // Sequential scans meet rows by age, as the model does. Without standbys to inform, no
  // background process touches the lock table.
  return {.virtual_clock = true,
          .settings = {"enable_indexscan=off", "enable_bitmapscan=off", "max_parallel_workers=0",
                       "wal_level=minimal", "max_wal_senders=0", "max_connections=500",
                       "log_min_messages=fatal"}};
}

std::unique_ptr<PostgresDatabase> make_postgres_database(PrivatePostgres& server, Arena& arena) {
  return std::make_unique<RealDatabase>(server, arena);
}

}  // namespace idemsim::live
