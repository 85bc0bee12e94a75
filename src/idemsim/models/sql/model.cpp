// The Database that stands in for PostgreSQL: sessions, and the order in which they move.
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "idemsim/models/sql/database.hpp"
#include "idemsim/models/sql/executor.hpp"
#include "idemsim/models/sql/plan_cache.hpp"
#include "idemsim/models/sql/planner.hpp"
#include "idemsim/models/sql/sql_error.hpp"
#include "idemsim/models/sql/transactions.hpp"
#include "idemsim/models/sql/waits.hpp"

namespace idemsim::sql {
namespace {

constexpr Error kInAbortedTransaction{
    "25P02", "current transaction is aborted, commands ignored until end of transaction block"};
constexpr Error kDeadlock{"40P01", "deadlock detected"};

// Strategies that put values into their text would otherwise fill the memory.
constexpr std::size_t kPlansKeptMax = 4096;

bool is_query(Command command) { return command <= Command::kDelete; }

bool ends_aborted_state(Command command) {
  return command == Command::kCommit || command == Command::kRollback ||
         command == Command::kRollbackTo;
}

WallTime deadline_of(const Session& session) {
  return std::min(session.wait.timeout, session.wait.deadlock_check);
}

class Model final : public Database {
 public:
  explicit Model(Arena& arena) : run_arena_(arena) { shared_.arena = &set_up_arena_; }

  void set_up(std::string_view script, std::span<const Value> parameters) override {
    invariant(!running_, "set_up comes before the first reset");
    Session& session = session_of(connect());
    try {
      if (parameters.empty()) {
        set_up_script(session, script);
      } else {
        set_up_statement(session, set_up_plans_.find(script), parameters);
      }
      if (session.state != TransactionState::kIdle)
        throw InputError("the SQL set-up leaves a transaction open");
    } catch (const SqlError& error) {
      close(session);
      throw InputError(fmt::format("the SQL set-up failed: {}", error.what()));
    } catch (const InputError&) {
      close(session);
      throw;
    }
    close(session);
  }

  void reset() override {
    Catalog& catalog = shared_.catalog;
    if (!running_) {
      for (const auto& table : catalog.tables) table->keep_as_initial();
      initial_sequences_ = catalog.sequences;
      shared_.arena = &run_arena_;
    }
    if (!std::exchange(running_, true) || plans_.size() > kPlansKeptMax) {
      plans_.clear();
      plan_arena_.reset();
    }
    for (const auto& table : catalog.tables) table->reset(run_arena_, initial_creator_);
    std::ranges::copy(initial_sequences_, catalog.sequences.begin());
    catalog.snapshots.clear();
    shared_.locks.clear();
    shared_.commits = shared_.transaction_ids = 0;
    shared_.bytes = 0;
    sessions_used_ = completions_taken_ = 0;
    free_.clear();
    watched_.clear();
    completions_.clear();
  }

  const Statement& prepare(std::string_view text) override { return plans_.find(text); }

  SessionId connect() override {
    // An id is not used again while a completion may still carry it.
    if (free_.empty() || !completions_.empty()) free_.push_back(&add_session());
    Session& session = *free_.back();
    free_.pop_back();
    session.leaving = session.closed = false;
    session.settings = {};
    return session.id;
  }

  void disconnect(SessionId id, WallTime now) override {
    advance(now);
    Session& session = session_of(id);
    session.leaving = true;
    if (session.blocked) return;
    close(session);
    move_sessions(now);
  }

  bool execute(SessionId id, const Statement& statement, std::span<const Value> parameters,
               WallTime now, Result& result) override {
    advance(now);
    Session& session = session_of(id);
    invariant(!session.blocked && !session.leaving, "a session that executes is open and idle");
    if (session.closed) {
      result = {.error = &kSessionClosed};
      return true;
    }
    unwatch(session);
    const bool done = start(session, static_cast<const Plan&>(statement), parameters, now, result);
    if (!done || (session.state != TransactionState::kIdle && start_idle_timer(session, now)))
      watch(session);
    move_sessions(now);
    return done;
  }

  std::optional<Completion> take_completion() override {
    if (completions_.empty()) return std::nullopt;
    const Completion completion = completions_[completions_taken_++];
    if (completions_taken_ == completions_.size()) {
      completions_.clear();
      completions_taken_ = 0;
    }
    return completion;
  }

  std::optional<WallTime> next_deadline() override {
    // Copied whole, since g++ stalls on returning a freshly made optional.
    return watched_.empty() ? no_deadline_ : first_deadline();
  }

  void advance(WallTime now) override {
    if (!watched_.empty()) fire_timers(now);
  }

  std::vector<StateEntry> dump() override {
    std::vector<StateEntry> entries;
    for (const auto& table : shared_.catalog.tables) table->dump(entries);
    return entries;
  }

  std::size_t stored_bytes() override {
    return running_ && shared_.bytes > 0 ? static_cast<std::size_t>(shared_.bytes) : 0;
  }

 private:
  void set_up_script(Session& session, std::string_view script) {
    const ParseTree tree(script);
    for (const PgQuery__RawStmt* statement : tree.statements()) {
      if (is_definition(*statement->stmt)) {
        if (session.state != TransactionState::kIdle) refuse("CREATE inside a transaction");
        set_up_plans_.clear();
        define(*statement->stmt, session, shared_.catalog, set_up_arena_);
        continue;
      }
      auto plan = std::make_unique<Plan>();
      plan->parsed = true;
      plan_statement(*statement->stmt, shared_.catalog, set_up_arena_, *plan);
      if (!plan->savepoint.empty()) refuse("savepoints in the set-up");
      set_up_statement(session, *plan, {});
    }
  }

  void set_up_statement(Session& session, const Plan& plan, std::span<const Value> parameters) {
    std::vector<Value> kept(parameters.begin(), parameters.end());
    for (Value& value : kept) {
      if (value.type() == Value::Type::kText)
        value = Value::of_text(set_up_arena_.copy(value.view()));
    }
    Result result;
    invariant(start(session, plan, kept, kWallStart, result),
              "the set-up is alone, and never waits");
    if (result.error != nullptr)
      throw InputError(fmt::format("the SQL set-up failed: {}", result.error->message));
  }

  Session& session_of(SessionId id) {
    const auto index = static_cast<std::size_t>(id);
    invariant(index < sessions_used_, "a session was connected in this run");
    return *sessions_[index];
  }

  // Sessions outlive a run, to keep the capacity of their containers.
  [[gnu::noinline]] Session& add_session() {
    if (sessions_used_ == sessions_.size()) sessions_.push_back(std::make_unique<Session>());
    Session& session = *sessions_[sessions_used_];
    session.id = static_cast<SessionId>(sessions_used_++);
    session.state = TransactionState::kIdle;
    session.blocked = session.watched = session.has_snapshot = false;
    session.parts.clear();
    session.levels.clear();
    return session;
  }

  void close(Session& session) {
    unwatch(session);
    if (session.state != TransactionState::kIdle || !session.parts.empty())
      roll_back(shared_, session);
    free_.push_back(&session);
  }

  void watch(Session& session) {
    session.watched = true;
    watched_.push_back(&session);
  }

  void unwatch(Session& session) {
    if (session.watched) [[unlikely]] {
      session.watched = false;
      std::erase(watched_, &session);
    }
  }

  bool start(Session& session, const Plan& plan, std::span<const Value> parameters, WallTime now,
             Result& result) {
    if (session.state == TransactionState::kIdle) begin_transaction(shared_, session, now);
    session.progress.restart(plan);
    const Error* error = admit(session, plan, parameters.size());
    if (error == nullptr && is_query(plan.command)) {
      session.scope.arena = shared_.arena;
      session.scope.sequences = shared_.catalog.sequences.data();
      session.scope.statement_time = now;
      return run(session, now, result,
                 [&](Executor& executor) { return executor.start(parameters); });
    }
    const bool was_aborted = session.state == TransactionState::kAborted;
    if (error == nullptr) error = run_control(shared_, session, plan);
    finish(session, error, result);
    if (was_aborted && plan.command == Command::kCommit) result.command = Command::kRollback;
    return true;
  }

  // The errors that come before a statement runs, in PostgreSQL's order.
  const Error* admit(Session& session, const Plan& plan, std::size_t parameters) {
    if (!plan.parsed) return plan.error;
    if (session.state == TransactionState::kAborted && !ends_aborted_state(plan.command))
      return &kInAbortedTransaction;
    if (is_query(plan.command)) take_snapshot(shared_, session);
    if (plan.error != nullptr || parameters == plan.parameters.size()) return plan.error;
    return wrong_parameter_count(parameters, plan.parameters.size());
  }

  [[nodiscard]] const Error* wrong_parameter_count(std::size_t given, std::size_t wanted) const {
    return SqlError("08P01",
                    "bind message supplies {} parameters, but prepared statement \"\" requires {}",
                    given, wanted)
        .store(*shared_.arena);
  }

  // Returns false if the statement waits.
  template <class Work>
  bool run(Session& session, WallTime now, Result& result, Work work) {
    session.scope.clock_time = now;
    const Error* error = nullptr;
    try {
      Executor executor(shared_, session);
      if (work(executor) == Step::kWaiting) {
        session.blocked = true;
        start_wait_timers(session, now);
        return false;
      }
      error = executor.error();
    } catch (const SqlError& thrown) {
      error = thrown.store(*shared_.arena);
    }
    finish(session, error, result);
    return true;
  }

  [[gnu::always_inline]] void finish(Session& session, const Error* error, Result& result) {
    const Progress& progress = session.progress;
    session.blocked = false;
    if (error != nullptr) {
      abort_after_error(shared_, session);
      result = {.error = error, .command = progress.plan->command, .state = session.state};
      return;
    }
    if (session.state == TransactionState::kIdle) commit(shared_, session);
    result = {.columns = progress.plan->output_names,
              .cells = progress.cells,
              .rows = progress.rows,
              .command = progress.plan->command,
              .state = session.state,
              .changed = progress.changed};
  }

  [[nodiscard, gnu::noinline]] std::optional<WallTime> first_deadline() const {
    WallTime next = WallTime::max();
    for (const Session* session : watched_) next = std::min(next, deadline_of(*session));
    return next == WallTime::max() ? std::nullopt : std::optional(next);
  }

  [[gnu::noinline]] void fire_timers(WallTime now) {
    for (auto due = next_deadline(); due && *due <= now; due = next_deadline()) move_sessions(*due);
  }

  // Of the sessions that can move, the one whose statement came first moves first.
  void move_sessions(WallTime now) {
    while (!watched_.empty() && move_next(now)) {
    }
  }

  [[gnu::noinline]] bool move_next(WallTime now) {
    const auto next = std::ranges::find_if(watched_, [&](const Session* session) {
      return deadline_of(*session) <= now || (session->blocked && wait_is_over(*session));
    });
    if (next == watched_.end()) return false;
    if ((*next)->blocked) {
      move_blocked(**next, now);
    } else {
      end_idle(**next);
    }
    return true;
  }

  void move_blocked(Session& session, WallTime now) {
    Result result;
    if (session.wait.timeout <= now) {
      finish(session, session.wait.timeout_error, result);
    } else if (wait_is_over(session)) {
      if (!run(session, now, result, [](Executor& executor) { return executor.resume(); })) return;
    } else if (is_deadlocked(shared_, session)) {
      finish(session, &kDeadlock, result);
    } else {
      session.wait.deadlock_check = WallTime::max();  // PostgreSQL checks once for each wait.
      return;
    }
    completions_.push_back({session.id, result});
    if (session.leaving) {
      close(session);
    } else if (session.state == TransactionState::kIdle || !start_idle_timer(session, now)) {
      unwatch(session);
    }
  }

  void end_idle(Session& session) {
    completions_.push_back({session.id, {.error = session.wait.timeout_error}});
    unwatch(session);
    roll_back(shared_, session);
    session.closed = true;
  }

  Arena& run_arena_;
  Arena set_up_arena_;  // The schema and the initial rows.
  Arena plan_arena_;
  Shared shared_;
  PlanCache set_up_plans_{shared_.catalog, set_up_arena_};
  PlanCache plans_{shared_.catalog, plan_arena_};
  bool running_ = false;
  std::optional<WallTime> no_deadline_;
  Transaction initial_creator_{.commit = 0};
  std::vector<std::int64_t> initial_sequences_;

  std::vector<std::unique_ptr<Session>> sessions_;
  std::size_t sessions_used_ = 0;
  std::vector<Session*> free_;
  std::vector<Session*> watched_;  // By the age of their latest statement.
  std::vector<Completion> completions_;
  std::size_t completions_taken_ = 0;
};

}  // namespace

std::unique_ptr<Database> make_model(Arena& arena) { return std::make_unique<Model>(arena); }

}  // namespace idemsim::sql
