// Who waits for whom over a row. The rules are those of PostgreSQL's heap_update, heap_lock_tuple
// and heapam_tuple_lock, since they decide who wins a row and which deadlocks arise.
#pragma once

#include <cstdint>

#include "idemsim/models/sql/session.hpp"

namespace idemsim::sql {

enum class Claim : std::uint8_t {
  kFree,     // The session may lock, update or delete the target.
  kWaiting,  // Ask again when the wait is over.
  kBusy,     // It would have to wait, and the statement says not to.
  kUpdated,  // By a transaction that has committed.
  kDeleted,
};

// Each claims the target of the session's current row.
Claim claim_version(Shared& shared, Session& session, LockMode mode);
// At READ COMMITTED, goes on from a version that was updated to the newest one.
Claim claim_row(Shared& shared, Session& session, LockMode mode);

void lock_version(Shared& shared, Session& session, Version& version, LockMode mode);
// The oldest of the other transactions that hold the version against `mode`.
Transaction* conflicting_holder(const Version& version, const Session& session, LockMode mode);
void wait_for(Session& session, const Transaction& transaction);

inline void assign_id(Shared& shared, Transaction& transaction) {
  if (transaction.id != 0) return;
  // Parents come first, and there may be too many for recursion.
  std::uint32_t missing = 0;
  for (const Transaction* part = &transaction; part != nullptr && part->id == 0;
       part = part->parent)
    ++missing;
  std::uint32_t id = shared.transaction_ids += missing;
  for (Transaction* part = &transaction; missing-- > 0; part = part->parent) part->id = id--;
}

}  // namespace idemsim::sql
