#include "idemsim/models/sql/lock_queue.hpp"

#include <algorithm>
#include <span>

#include "idemsim/sim/errors.hpp"

namespace idemsim::sql {

bool LockQueue::request(const LockName& name, LockMode mode, const Transaction& transaction,
                        bool queue) {
  const Request wanted{name, mode, &transaction};
  bool free = true;
  for (const Request& earlier : requests_) {
    if (earlier.name == name && earlier.transaction->owner == transaction.owner) return true;
    free &= !earlier.blocks(wanted);
  }
  if (free || queue) requests_.push_back(wanted);
  return free;
}

std::size_t LockQueue::latest_of(const Session& session) const {
  std::size_t end = requests_.size();
  while (end > 0 && requests_[end - 1].transaction->owner != &session) --end;
  invariant(end > 0, "a session in the lock queue has a request");
  return end - 1;
}

std::vector<const Session*> LockQueue::blockers(const Session& session) const {
  const std::size_t latest = latest_of(session);
  std::vector<const Session*> sessions;
  for (const Request& earlier : std::span(requests_).first(latest)) {
    if (earlier.blocks(requests_[latest])) sessions.push_back(earlier.transaction->owner);
  }
  return sessions;
}

bool LockQueue::granted(const Session& session) const {
  const std::size_t latest = latest_of(session);
  return std::ranges::none_of(std::span(requests_).first(latest), [&](const Request& earlier) {
    return earlier.blocks(requests_[latest]);
  });
}

void LockQueue::release_row(const Session& session) {
  requests_.erase(requests_.begin() + static_cast<std::ptrdiff_t>(latest_of(session)));
}

}  // namespace idemsim::sql
