// Locks that are granted first come, first served, like PostgreSQL's heavyweight locks: advisory
// locks, and the tuple locks that keep the waiters for a row in line.
#pragma once

#include <cstdint>
#include <vector>

#include "idemsim/models/sql/version.hpp"

namespace idemsim::sql {

struct LockName {
  enum class Kind : std::uint8_t { kRow, kAdvisory, kAdvisoryPair };

  Kind kind = Kind::kRow;
  const Version* version = nullptr;
  std::int64_t key = 0;

  bool operator==(const LockName&) const = default;
};

class LockQueue {
 public:
  // Returns whether the lock is granted. If it is not and `queue` is set, the request stays, and
  // the session's Wait::in_line is set until it is.
  bool request(const LockName& name, LockMode mode, const Transaction& transaction, bool queue);
  // The sessions ahead of this one's latest request. Nobody is, once it is granted.
  [[nodiscard]] std::vector<const Session*> blockers(const Session& session) const;

  void release_row(const Session& session);
  // Releases the locks of the transactions that have ended.
  void release_ended() {
    if (!requests_.empty()) release_all_ended();
  }
  void clear() { requests_.clear(); }

 private:
  struct Request {
    LockName name;
    LockMode mode;
    const Transaction* transaction;
    bool granted = true;

    [[nodiscard]] bool blocks(const Request& later) const {
      return name == later.name && conflict(mode, later.mode);
    }
  };

  [[nodiscard]] std::size_t latest_of(const Session& session) const;
  void release_all_ended();
  void release(std::size_t index);

  std::vector<Request> requests_;
};

}  // namespace idemsim::sql
