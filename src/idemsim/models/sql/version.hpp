// Multiversion rows, shaped like PostgreSQL's heap tuples: a version names the transactions that
// made, replaced and locked it, so a commit or rollback only has to mark the transaction.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "idemsim/models/sql/value.hpp"

namespace idemsim::sql {

struct Session;

// Commits are numbered from 1. A snapshot sees those up to its own number.
using CommitNumber = std::uint64_t;
inline constexpr CommitNumber kInProgress = UINT64_MAX - 1;
inline constexpr CommitNumber kAborted = UINT64_MAX;

// A top-level transaction, or the part of one that follows a savepoint.
struct Transaction {
  Session* owner = nullptr;
  Transaction* parent = nullptr;
  CommitNumber commit = kInProgress;
  std::int64_t bytes_added = 0;
  std::uint32_t id = 0;   // Given at its first write or row lock.
  bool released = false;  // Its savepoint is gone, so others now wait for the top level.

  [[nodiscard]] bool in_progress() const { return commit == kInProgress; }
  [[nodiscard]] bool committed() const { return commit < kInProgress; }
  [[nodiscard]] bool aborted() const { return commit == kAborted; }
  [[nodiscard]] bool open_in(const Session& session) const {
    return in_progress() && owner == &session;
  }
};

// Without FOR KEY SHARE, the two exclusive modes of PostgreSQL conflict with the same things.
enum class LockMode : std::uint8_t { kShared, kExclusive };

inline bool conflict(LockMode left, LockMode right) {
  return left == LockMode::kExclusive || right == LockMode::kExclusive;
}

struct RowLock {
  Transaction* holder;
  LockMode mode;
  RowLock* next;
};

struct Version {
  const Value* cells = nullptr;
  Transaction* creator = nullptr;
  Transaction* deleter = nullptr;  // By DELETE or UPDATE. It may have aborted since.
  Version* successor = nullptr;    // What that UPDATE made.
  RowLock* locks = nullptr;
  std::uint32_t position = 0;  // In its table, by age.
  std::uint32_t row = 0;       // The same for all versions of one row.
  // An insert enters the unique keys one by one, and may wait in between.
  std::uint8_t keys_entered = 0;

  [[nodiscard]] bool deleted() const { return deleter != nullptr && deleter->committed(); }
  [[nodiscard]] bool being_deleted() const { return deleter != nullptr && deleter->in_progress(); }

  [[nodiscard]] bool visible(const Session& session, CommitNumber snapshot) const {
    if (creator->commit > snapshot && !creator->open_in(session)) return false;
    return deleter == nullptr || (deleter->commit > snapshot && !deleter->open_in(session));
  }
};

// The snapshots of REPEATABLE READ transactions. No other outlives the start of its statement.
class Snapshots {
 public:
  void add(CommitNumber newest) { held_.push_back(newest); }
  void remove(CommitNumber snapshot) { held_.erase(std::ranges::lower_bound(held_, snapshot)); }
  void clear() { held_.clear(); }

  // Nobody can ever see the version again.
  [[nodiscard]] bool dead(const Version& version) const {
    if (version.creator->aborted()) return true;
    if (!version.deleted()) return false;
    const auto first = std::ranges::lower_bound(held_, version.creator->commit);
    return first == held_.end() || *first >= version.deleter->commit;
  }

 private:
  std::vector<CommitNumber> held_;  // Ascending.
};

}  // namespace idemsim::sql
