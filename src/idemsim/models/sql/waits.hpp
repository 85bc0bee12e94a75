// When a session's wait ends: by the lock, by a timeout, or as the victim of a deadlock.
#pragma once

#include "idemsim/models/sql/session.hpp"

namespace idemsim::sql {

// Starts the timers of a statement that has just begun to wait.
void start_wait_timers(Session& session, WallTime now);
// Starts the timer of a session that is idle in a transaction. False if it has none.
bool start_idle_timer(Session& session, WallTime now);

bool wait_is_over(const Session& session);
// Whether those that the session waits for are, in the end, waiting for it.
bool is_deadlocked(const Shared& shared, const Session& session);

}  // namespace idemsim::sql
