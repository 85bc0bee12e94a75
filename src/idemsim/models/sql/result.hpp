// What a statement answers. Everything it views lives until the run ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "idemsim/models/sql/value.hpp"

namespace idemsim::sql {

// PostgreSQL's command tag. COMMIT in an aborted transaction answers kRollback.
enum class Command : std::uint8_t {
  kSelect,
  kInsert,
  kUpdate,
  kDelete,
  kBegin,
  kCommit,
  kRollback,
  kSavepoint,
  kRelease,
  kRollbackTo,
  kSet,
  kCreate,
};

enum class TransactionState : std::uint8_t { kIdle, kOpen, kAborted };

struct Error {
  std::string_view sqlstate;  // "23505"
  std::string_view message;
};

// What every statement answers once the server has closed its session.
inline constexpr Error kSessionClosed{"08003", "the server has closed the connection"};

struct Result {
  const Error* error = nullptr;
  std::span<const std::string_view> columns;
  const Value* cells = nullptr;  // Row by row.
  std::uint32_t rows = 0;        // Returned or, without RETURNING, affected.
  Command command = Command::kSelect;
  TransactionState state = TransactionState::kIdle;  // After the statement.
  // A row was added, removed, or given another value than it had.
  bool changed = false;

  [[nodiscard]] std::size_t count() const { return rows; }
  // Throws std::out_of_range where there is no such cell.
  [[nodiscard]] const Value& at(std::size_t row, std::size_t column) const;
  // A cell of the first row.
  [[nodiscard]] const Value& operator[](std::string_view column) const;
  [[nodiscard]] std::string text() const { return at(0, 0).text(); }
  [[nodiscard]] std::int64_t integer() const { return at(0, 0).integer(); }
};

// One line: "INSERT 1", "no rows", "id=1", "ERROR 23505 duplicate key value ...".
std::string to_text(const Result& result);
// "id=1 order_id='order-1'"
std::string row_to_text(std::span<const std::string_view> columns, const Value* cells);

}  // namespace idemsim::sql
