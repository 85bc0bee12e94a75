// A statement as the model runs it: parsed, and bound to its table.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "idemsim/models/sql/database.hpp"
#include "idemsim/models/sql/expression.hpp"
#include "idemsim/models/sql/settings.hpp"
#include "idemsim/models/sql/table.hpp"

namespace idemsim::sql {

enum class WaitPolicy : std::uint8_t { kWait, kSkip, kFail };

struct Aggregate {
  enum class Kind : std::uint8_t { kCount, kSum, kMin, kMax };

  Kind kind;
  Type type;
  Expression operand;
};

struct SortKey {
  Expression value;
  Direction direction;
};

struct Assignment {
  std::size_t column;
  Expression value;
};

// How to find the rows that may match, once a table is too large to scan. The filter still decides.
struct Access {
  Index* index = nullptr;
  std::vector<Expression> key;  // A value for each of the index's key columns.
  // From an IN list: further values for the last of them.
  std::vector<Expression> alternatives;
};

struct OnConflict {
  std::uint64_t arbiters = 0;  // One bit for each unique key of the table.
  bool updates = false;
};

struct AdvisoryLock {
  std::vector<Expression> key;  // One bigint, or two integers.
  bool waits = true;
};

struct Change {
  // Without a setting, the isolation level of the current transaction.
  std::optional<Setting> setting;
  std::int32_t value = 0;
  bool local = false;
};

struct Plan final : Statement {
  Command command = Command::kSelect;
  const Error* error = nullptr;  // The mistake that planning found.
  bool parsed = false;
  std::vector<Type> parameters;
  std::vector<const Expression*> folded;  // Those of the expressions below that fold.

  Table* table = nullptr;
  Access access;
  std::optional<Expression> filter;  // WHERE, also that of ON CONFLICT DO UPDATE.
  std::vector<std::string_view> output_names;
  std::vector<Expression> outputs;

  // SELECT
  std::vector<Aggregate> aggregates;
  std::vector<SortKey> order;
  std::optional<Expression> offset;
  std::optional<Expression> limit;
  std::optional<LockMode> lock;
  WaitPolicy wait_policy = WaitPolicy::kWait;
  std::optional<AdvisoryLock> advisory_lock;

  // INSERT and UPDATE
  std::vector<std::vector<Expression>> rows;  // With a value for every column.
  std::optional<OnConflict> on_conflict;
  std::vector<Assignment> assignments;

  // BEGIN and SET
  std::vector<Change> changes;
};

}  // namespace idemsim::sql
