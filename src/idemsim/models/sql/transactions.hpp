// A session's transaction from start to end, and the statements that control it.
#pragma once

#include "idemsim/models/sql/session.hpp"

namespace idemsim::sql {

inline Transaction& begin_part(Shared& shared, Session& session, Transaction* parent) {
  Transaction& part =
      shared.arena->make<Transaction>(Transaction{.owner = &session, .parent = parent});
  session.parts.push_back(&part);
  return part;
}

inline void begin_transaction(Shared& shared, Session& session, WallTime now) {
  session.transaction = &begin_part(shared, session, nullptr);
  session.isolation = static_cast<Isolation>(session.settings.current[Setting::kDefaultIsolation]);
  session.scope.transaction_time = now;
}

inline void take_snapshot(Shared& shared, Session& session) {
  if (session.repeatable()) {
    if (session.has_snapshot) return;
    shared.catalog.snapshots.add(shared.commits);
  }
  session.snapshot = shared.commits;
  session.has_snapshot = true;
}

void commit(Shared& shared, Session& session);
void roll_back(Shared& shared, Session& session);
// An error at once undoes the innermost level, and frees its locks.
void abort_after_error(Shared& shared, Session& session);

// Runs a statement that is not a query. Returns its error, if any.
const Error* run_control(Shared& shared, Session& session, const Plan& plan);

}  // namespace idemsim::sql
