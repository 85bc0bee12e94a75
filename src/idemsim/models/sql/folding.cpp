// What PostgreSQL's planner works out about an expression before any row is read.
#include <optional>
#include <span>

#include "idemsim/models/sql/expression.hpp"

namespace idemsim::sql {
namespace {

std::optional<Value> fold_case(std::span<const Expression> arguments, const Scope& scope) {
  bool certain = true;
  for (; arguments.size() > 1; arguments = arguments.subspan(2)) {
    const std::optional<Value> condition = fold(arguments[0], scope);
    if (!condition) {
      fold(arguments[1], scope);
      certain = false;
    } else if (is_true(*condition)) {
      arguments = arguments.subspan(1);
      break;
    }
  }
  const std::optional<Value> result = fold(arguments[0], scope);
  return certain ? result : std::nullopt;
}

// Rare, since the arguments became constant only by being reduced.
Value compute_reduced(const Expression& call, std::span<const Value> values, const Scope& scope) {
  Expression reduced{.op = call.op, .type = call.type, .index = call.index};
  for (std::size_t i = 0; i < values.size(); ++i)
    reduced.arguments.push_back(make_constant(values[i], call.arguments[i].type));
  return compute(reduced, scope);
}

}  // namespace

std::optional<Value> fold(const Expression& expression, const Scope& scope) {
  if (expression.constant) return evaluate(expression, scope);
  if (expression.arguments.empty()) return std::nullopt;
  if (expression.op == Op::kCase) return fold_case(expression.arguments, scope);

  const std::span<Value> values = scope.arena->make_array<Value>(expression.arguments.size());
  bool all_known = true;
  bool has_null = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Value> value = fold(expression.arguments[i], scope);
    all_known &= value.has_value();
    if (!value) continue;
    if (expression.op == Op::kAnd && is_false(*value)) return value;
    if (expression.op == Op::kOr && is_true(*value)) return value;
    if (expression.op == Op::kCoalesce && !value->null()) return all_known ? value : std::nullopt;
    has_null |= value->null();
    values[i] = *value;
  }
  if (all_known) return compute_reduced(expression, values, scope);
  return has_null && is_strict(expression.op) ? std::optional(Value()) : std::nullopt;
}

}  // namespace idemsim::sql
