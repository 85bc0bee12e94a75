// An expression whose names and types are resolved, and its evaluation.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "idemsim/models/sql/types.hpp"

namespace idemsim::sql {

enum class Op : std::uint8_t {
  // Without arguments.
  kConstant,
  kParameter,
  kColumn,
  kExcluded,
  kNextValue,
  kTransactionTime,
  kStatementTime,
  kClockTime,
  // With their own rules for null.
  kAnd,
  kOr,
  kCase,  // Pairs of a condition and a result, then the default.
  kCoalesce,
  kGreatest,
  kLeast,
  kIn,
  kSame,  // IS NOT DISTINCT FROM
  // Null if an argument is null.
  kNot,
  kCast,
  kAssignLength,
  kCastLength,
  kLength,
  kHashText,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kConcatenate,
};

constexpr bool is_strict(Op op) { return op >= Op::kNot; }

struct Expression {
  Op op = Op::kConstant;
  Type type = Type::kUnknown;
  bool reads_row = false;
  bool constant = true;     // Made of literals and parameters only.
  bool folds = false;       // Has a constant part that must be computed, and so can fail.
  std::uint32_t index = 0;  // Of a parameter, column or sequence; or a length.
  Value value;
  std::vector<Expression> arguments;
};

Expression make_constant(Value value, Type type);
Expression make_leaf(Op op, Type type, std::size_t index = 0);
Expression make_call(Op op, Type type, std::vector<Expression> arguments);
Expression make_call(Op op, Type type, Expression argument);
Expression make_call(Op op, Type type, Expression left, Expression right);

struct Scope {
  Arena* arena = nullptr;
  const Value* parameters = nullptr;
  const Value* row = nullptr;
  const Value* excluded = nullptr;
  std::int64_t* sequences = nullptr;  // The last value of each.
  WallTime transaction_time;
  WallTime statement_time;
  WallTime clock_time;
};

Value compute(const Expression& expression, const Scope& scope);

// Throws SqlError.
[[gnu::always_inline]] inline Value evaluate(const Expression& expression, const Scope& scope) {
  if (expression.op == Op::kParameter) return scope.parameters[expression.index];
  if (expression.op == Op::kColumn) return scope.row[expression.index];
  if (expression.op == Op::kConstant) return expression.value;
  return compute(expression, scope);
}

inline bool is_true(const Value& value) { return !value.null() && value.boolean(); }
inline bool is_false(const Value& value) { return !value.null() && !value.boolean(); }

// PostgreSQL's planner computes the constant parts, so their errors come before any row is read.
// Returns the value if they settle it, whatever the row.
std::optional<Value> fold(const Expression& expression, const Scope& scope);

// `op` is one of kAdd to kModulo, and `type` is that of the result.
Value arithmetic(Op op, Type type, const Value& left, const Value& right);

}  // namespace idemsim::sql
