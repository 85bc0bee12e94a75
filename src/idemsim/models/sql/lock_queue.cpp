#include "idemsim/models/sql/lock_queue.hpp"

#include <span>
#include <utility>

#include "idemsim/models/sql/session.hpp"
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
  if (free || queue) requests_.push_back({name, mode, &transaction, free});
  if (!free && queue) transaction.owner->wait = {.in_line = true};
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

void LockQueue::release_row(const Session& session) { release(latest_of(session)); }

void LockQueue::release_all_ended() {
  for (std::size_t index = requests_.size(); index-- > 0;) {
    if (!requests_[index].transaction->in_progress()) release(index);
  }
}

void LockQueue::release(std::size_t index) {
  const LockName name = requests_[index].name;
  requests_.erase(requests_.begin() + static_cast<std::ptrdiff_t>(index));
  const Request* first = nullptr;
  for (Request& request : requests_) {
    if (request.name != name) continue;
    if (first != nullptr && first->blocks(request)) return;
    first = &request;
    if (!std::exchange(request.granted, true)) request.transaction->owner->wait.in_line = false;
  }
}

}  // namespace idemsim::sql
