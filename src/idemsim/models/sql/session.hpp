// One connection: its transaction, its settings, and how far its statement has come.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "idemsim/models/sql/catalog.hpp"
#include "idemsim/models/sql/lock_queue.hpp"
#include "idemsim/models/sql/plan.hpp"

namespace idemsim::sql {

// What all sessions share.
struct Shared {
  Arena* arena = nullptr;
  Catalog catalog;
  LockQueue locks;
  CommitNumber commits = 0;
  std::uint32_t transaction_ids = 0;
  std::int64_t bytes = 0;
};

// The work on one row. Each phase can wait, and is then entered again.
struct RowProgress {
  enum class Phase : std::uint8_t { kStart, kFindConflict, kLock, kEnterKeys };

  Phase phase = Phase::kStart;
  // The key being searched. After a wait, earlier ones are not searched again.
  std::uint8_t arbiter = 0;
  bool queued = false;        // Has asked for the target's tuple lock.
  bool following = false;     // Is on its way to the row's newest version.
  bool moved = false;         // The target is newer than the snapshot, and must be checked again.
  bool speculative = false;   // An ON CONFLICT insert, which an arbiter key may still undo.
  bool overtaken = false;     // One has.
  Version* target = nullptr;  // To lock, update or delete.
  const Version* awaited_successor = nullptr;
  const Value* proposed = nullptr;
  Version* written = nullptr;
};

struct Progress {
  const Plan* plan = nullptr;
  std::size_t position = 0;  // Among the candidates, or the rows of VALUES.
  RowProgress row;
  Value* cells = nullptr;
  std::uint32_t rows = 0;
  std::uint32_t rows_reserved = 0;
  bool changed = false;

  // In place: g++ builds a braced temporary on the stack and stalls on copying it.
  void restart(const Plan& next) {
    plan = &next;
    position = rows = rows_reserved = 0;
    cells = nullptr;
    changed = false;
    std::construct_at(&row);
  }
  void next_row() {
    ++position;
    std::construct_at(&row);
  }
};

struct Wait {
  const Transaction* transaction = nullptr;  // Without one, the wait is in the lock queue.
  bool in_line = false;
  WallTime timeout = WallTime::max();
  WallTime deadlock_check = WallTime::max();
  const Error* timeout_error = nullptr;
};

struct Session {
  struct SettingValues {
    Settings current;
    Settings lasting;  // Without SET LOCAL.
  };
  // The transaction's top level, or a savepoint.
  struct Level {
    std::string_view savepoint;
    std::size_t first_part;
    SettingValues settings;  // To restore on rollback.
  };

  SessionId id{};
  TransactionState state = TransactionState::kIdle;
  bool blocked = false;
  bool leaving = false;  // The client has gone, while its statement is blocked.
  bool closed = false;   // By the server.
  bool watched = false;  // It is blocked, or idle with a timeout.
  SettingValues settings;
  Wait wait;

  Isolation isolation = Isolation::kReadCommitted;
  bool has_snapshot = false;
  CommitNumber snapshot = 0;
  Transaction* transaction = nullptr;  // The innermost.
  std::vector<Transaction*> parts;     // All that are in progress, oldest first.
  std::vector<Level> levels;           // Empty outside BEGIN.

  Progress progress;
  Scope scope;
  std::vector<Value> parameters;
  std::vector<Version*> candidates;
  std::uint32_t first_position = 0;  // Of the versions that an INSERT has made.
  std::int64_t rows_to_skip = 0;
  std::int64_t rows_max = 0;

  [[nodiscard]] bool repeatable() const { return isolation == Isolation::kRepeatableRead; }
};

}  // namespace idemsim::sql
