#include "idemsim/models/sql/transactions.hpp"

#include <span>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

constexpr Error kIsolationTooLate{
    "25001", "SET TRANSACTION ISOLATION LEVEL must be called before any query"};
constexpr Error kIsolationInSavepoint{
    "25001", "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction"};

void drop_snapshot(Shared& shared, Session& session) {
  if (session.has_snapshot && session.repeatable())
    shared.catalog.snapshots.remove(session.snapshot);
  session.has_snapshot = false;
}

void leave_transaction(Shared& shared, Session& session) {
  drop_snapshot(shared, session);
  session.levels.clear();
  session.state = TransactionState::kIdle;
}

void abort_parts(Shared& shared, Session& session, std::size_t first) {
  for (Transaction* part : std::span(session.parts).subspan(first)) part->commit = kAborted;
  session.parts.resize(first);
  shared.locks.release_ended();
}

void undo_level(Shared& shared, Session& session, std::size_t level) {
  abort_parts(shared, session, session.levels[level].first_part);
  session.settings = session.levels[level].settings;
  session.levels.resize(level + 1);
}

Transaction* part_of(const Session& session, std::size_t level) {
  return session.parts[session.levels[level].first_part];
}

const Error* apply_change(Session& session, const Change& change) {
  if (change.setting) {
    session.settings.current[*change.setting] = change.value;
    if (!change.local) session.settings.lasting[*change.setting] = change.value;
    return nullptr;
  }
  const auto isolation = static_cast<Isolation>(change.value);
  if (isolation == session.isolation) return nullptr;
  if (session.has_snapshot) return &kIsolationTooLate;
  if (session.levels.size() > 1) return &kIsolationInSavepoint;
  session.isolation = isolation;
  return nullptr;
}

const Error* run_savepoint(Shared& shared, Session& session, const Plan& plan) {
  if (session.state == TransactionState::kIdle) {
    const char* prefix = plan.command == Command::kRelease ? "RELEASE " : "ROLLBACK TO ";
    return SqlError("25P01", "{}SAVEPOINT can only be used in transaction blocks",
                    plan.command == Command::kSavepoint ? "" : prefix)
        .store(*shared.arena);
  }
  if (plan.command == Command::kSavepoint) {
    session.levels.push_back({plan.savepoint, session.parts.size(), session.settings});
    session.transaction = &begin_part(shared, session, session.transaction);
    return nullptr;
  }
  std::size_t level = session.levels.size() - 1;
  while (level > 0 && session.levels[level].savepoint != plan.savepoint) --level;
  if (level == 0)
    return SqlError("3B001", "savepoint \"{}\" does not exist", plan.savepoint)
        .store(*shared.arena);
  if (plan.command == Command::kRollbackTo) {
    undo_level(shared, session, level);
    session.transaction = &begin_part(shared, session, part_of(session, level - 1));
    session.state = TransactionState::kOpen;
    return nullptr;
  }
  for (std::size_t inner = level; inner < session.levels.size(); ++inner)
    part_of(session, inner)->released = true;
  session.levels.resize(level);
  session.transaction = part_of(session, level - 1);
  return nullptr;
}

}  // namespace

void commit(Shared& shared, Session& session) {
  const CommitNumber number = ++shared.commits;
  for (Transaction* part : session.parts) {
    if (part->aborted()) continue;
    part->commit = number;
    shared.bytes += part->bytes_added;
  }
  session.parts.clear();
  shared.locks.release_ended();
  session.settings.current = session.settings.lasting;
  leave_transaction(shared, session);
}

void roll_back(Shared& shared, Session& session) {
  if (!session.levels.empty()) session.settings = session.levels[0].settings;
  abort_parts(shared, session, 0);
  leave_transaction(shared, session);
}

void abort_after_error(Shared& shared, Session& session) {
  if (session.state == TransactionState::kIdle) {
    roll_back(shared, session);
    return;
  }
  undo_level(shared, session, session.levels.size() - 1);
  session.state = TransactionState::kAborted;
}

const Error* run_control(Shared& shared, Session& session, const Plan& plan) {
  switch (plan.command) {
    case Command::kCommit:
    case Command::kRollback:
      if (plan.command == Command::kCommit && session.state != TransactionState::kAborted) {
        commit(shared, session);
      } else {
        roll_back(shared, session);
      }
      return nullptr;
    case Command::kBegin:
      if (session.state == TransactionState::kIdle)
        session.levels.push_back({"", 0, session.settings});
      session.state = TransactionState::kOpen;
      [[fallthrough]];
    case Command::kSet:
      for (const Change& change : plan.changes) {
        if (const Error* error = apply_change(session, change)) return error;
      }
      return nullptr;
    default:
      return run_savepoint(shared, session, plan);
  }
}

}  // namespace idemsim::sql
