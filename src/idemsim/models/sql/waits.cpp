#include "idemsim/models/sql/waits.hpp"

#include <algorithm>
#include <vector>

namespace idemsim::sql {
namespace {

constexpr Error kLockTimedOut{"55P03", "canceling statement due to lock timeout"};
constexpr Error kStatementTimedOut{"57014", "canceling statement due to statement timeout"};
constexpr Error kIdleTimedOut{"25P03", "terminating connection due to idle-in-transaction timeout"};

std::vector<const Session*> blockers_of(const Shared& shared, const Session& session) {
  if (!session.blocked || wait_is_over(session)) return {};
  if (session.wait.transaction != nullptr) return {session.wait.transaction->owner};
  return shared.locks.blockers(session);
}

}  // namespace

void start_wait_timers(Session& session, WallTime now) {
  const Settings& settings = session.settings.current;
  const WallTime lock = settings.deadline(Setting::kLockTimeout, now);
  const WallTime statement =
      settings.deadline(Setting::kStatementTimeout, session.scope.statement_time);
  session.wait.timeout = std::min(lock, statement);
  session.wait.timeout_error = statement < lock ? &kStatementTimedOut : &kLockTimedOut;
  session.wait.deadlock_check = settings.deadline(Setting::kDeadlockTimeout, now);
}

bool start_idle_timer(Session& session, WallTime now) {
  session.wait = {.timeout = session.settings.current.deadline(Setting::kIdleTimeout, now),
                  .timeout_error = &kIdleTimedOut};
  return session.wait.timeout != WallTime::max();
}

bool wait_is_over(const Session& session) {
  const Transaction* awaited = session.wait.transaction;
  if (awaited == nullptr) return !session.wait.in_line;
  return !awaited->in_progress() || awaited->released;
}

bool is_deadlocked(const Shared& shared, const Session& session) {
  std::vector<const Session*> reached{&session};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Session* blocker : blockers_of(shared, *reached[next])) {
      if (blocker == &session) return true;
      if (std::ranges::find(reached, blocker) == reached.end()) reached.push_back(blocker);
    }
  }
  return false;
}

}  // namespace idemsim::sql
