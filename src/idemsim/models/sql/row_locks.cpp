#include "idemsim/models/sql/row_locks.hpp"

namespace idemsim::sql {
namespace {

bool holds(const Session& session, const Version& version, LockMode at_least) {
  for (const RowLock* lock = version.locks; lock != nullptr; lock = lock->next) {
    if (lock->holder->open_in(session) && lock->mode >= at_least) return true;
  }
  return false;
}

Claim wait_unless_told_not_to(Session& session, const Transaction& holder) {
  if (session.progress.plan->wait_policy != WaitPolicy::kWait) return Claim::kBusy;
  wait_for(session, holder);
  return Claim::kWaiting;
}

Claim leave_line(Shared& shared, Session& session, Claim claim) {
  RowProgress& row = session.progress.row;
  if (row.queued) shared.locks.release_row(session);
  row.queued = false;
  row.awaited_successor = nullptr;
  return claim;
}

}  // namespace

Transaction* conflicting_holder(const Version& version, const Session& session, LockMode mode) {
  Transaction* oldest =
      version.being_deleted() && version.deleter->owner != &session ? version.deleter : nullptr;
  for (const RowLock* lock = version.locks; lock != nullptr; lock = lock->next) {
    Transaction* holder = lock->holder;
    if (!holder->in_progress() || holder->owner == &session || !conflict(lock->mode, mode))
      continue;
    if (oldest == nullptr || holder->id < oldest->id) oldest = holder;
  }
  return oldest;
}

void wait_for(Session& session, const Transaction& transaction) {
  session.wait.transaction = transaction.released ? transaction.owner->parts.front() : &transaction;
}

void lock_version(Shared& shared, Session& session, Version& version, LockMode mode) {
  if (holds(session, version, mode)) return;
  for (RowLock** next = &version.locks; *next != nullptr;) {
    if ((*next)->holder->in_progress()) {
      next = &(*next)->next;
    } else {
      *next = (*next)->next;
    }
  }
  assign_id(shared, *session.transaction);
  version.locks = &shared.arena->make<RowLock>(RowLock{session.transaction, mode, version.locks});
}

Claim claim_version(Shared& shared, Session& session, LockMode mode) {
  RowProgress& row = session.progress.row;
  const Plan& plan = *session.progress.plan;
  const Version& version = *row.target;
  if (version.deleted()) {
    Version* successor = version.successor;
    if (successor == nullptr) return leave_line(shared, session, Claim::kDeleted);
    // A SELECT that has waited for this update locks its result before it leaves the line.
    if (plan.command == Command::kSelect && successor == row.awaited_successor &&
        !successor->deleted()) {
      if (const Transaction* holder = conflicting_holder(*successor, session, mode))
        return wait_unless_told_not_to(session, *holder);
      lock_version(shared, session, *successor, mode);
    }
    return leave_line(shared, session, Claim::kUpdated);
  }

  const Transaction* holder = conflicting_holder(version, session, mode);
  if (holder == nullptr) return leave_line(shared, session, Claim::kFree);
  row.awaited_successor = version.being_deleted() ? version.successor : nullptr;
  // One who already shares the row would deadlock with the line, and so skips it.
  if (plan.wait_policy == WaitPolicy::kWait && !row.queued &&
      !holds(session, version, LockMode::kShared)) {
    row.queued = true;
    if (!shared.locks.request({.version = &version}, mode, *session.transaction, true)) {
      return Claim::kWaiting;
    }
  }
  return wait_unless_told_not_to(session, *holder);
}

Claim claim_row(Shared& shared, Session& session, LockMode mode) {
  RowProgress& row = session.progress.row;
  while (true) {
    // On the way there is no line: an update in progress is simply waited for.
    if (row.following && row.target->being_deleted())
      return wait_unless_told_not_to(session, *row.target->deleter);
    row.following = false;
    const Claim claim = claim_version(shared, session, mode);
    if (claim != Claim::kUpdated || session.repeatable()) return claim;
    row.target = row.target->successor;
    row.following = row.moved = true;
  }
}

}  // namespace idemsim::sql
