#include "idemsim/models/sql/expression.hpp"

#include <optional>
#include <span>
#include <utility>

#include "idemsim/models/sql/sql_error.hpp"
#include "idemsim/models/sql/time_text.hpp"

// PostgreSQL's own hash function, which libpg_query carries.
extern "C" std::uint32_t hash_bytes(const char* bytes, int size);

namespace idemsim::sql {
namespace {

using Arguments = std::span<const Expression>;

std::int64_t integer_arithmetic(Op op, Type type, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflow = false;
  if (op == Op::kAdd) {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (op == Op::kSubtract) {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (op == Op::kMultiply) {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    throw SqlError("22012", "division by zero");
  } else if (right == -1) {
    overflow = op == Op::kDivide && __builtin_sub_overflow(0, left, &result);
  } else {
    result = op == Op::kDivide ? left / right : left % right;
  }
  if (overflow || !fits(result, type)) throw_out_of_range(type);
  return result;
}

std::int64_t number_in(const Value& value) {
  if (value.type() == Value::Type::kTimestamp) return value.timestamp().time_since_epoch().count();
  return value.type() == Value::Type::kInterval ? value.interval().count() : value.integer();
}

Value concatenate(std::string_view left, std::string_view right, Arena& arena) {
  const std::span<char> text = arena.make_array<char>(left.size() + right.size());
  copy_bytes(text.data(), left);
  copy_bytes(text.data() + left.size(), right);
  return Value::of_text({text.data(), text.size()});
}

// AND stops at false, and OR at true.
Value connect_all(Arguments arguments, bool decisive, const Scope& scope) {
  Value result = Value::of_boolean(!decisive);
  for (const Expression& argument : arguments) {
    const Value value = evaluate(argument, scope);
    if (value.null()) {
      result = value;
    } else if (value.boolean() == decisive) {
      return value;
    }
  }
  return result;
}

Value choose_case(Arguments arguments, const Scope& scope) {
  for (; arguments.size() > 1; arguments = arguments.subspan(2)) {
    if (is_true(evaluate(arguments[0], scope))) return evaluate(arguments[1], scope);
  }
  return evaluate(arguments[0], scope);
}

Value choose_among(Op op, Arguments arguments, const Scope& scope) {
  Value best;
  for (const Expression& argument : arguments) {
    const Value value = evaluate(argument, scope);
    if (value.null()) continue;
    if (op == Op::kCoalesce) return value;
    if (best.null() || (op == Op::kGreatest ? value > best : value < best)) best = value;
  }
  return best;
}

Value is_in(Arguments arguments, const Scope& scope) {
  const Value wanted = evaluate(arguments[0], scope);
  bool found = false;
  bool has_null = wanted.null();
  for (const Expression& argument : arguments.subspan(1)) {
    const Value value = evaluate(argument, scope);
    found |= !value.null() && value == wanted;
    has_null |= value.null();
  }
  return found || !has_null ? Value::of_boolean(found) : Value();
}

Value next_value(const Expression& sequence, const Scope& scope) {
  std::int64_t& last = scope.sequences[sequence.index];
  if (last == max_of(sequence.type)) {
    throw SqlError("2200H", "nextval: reached maximum value of sequence \"{}\" ({})",
                   sequence.value.view(), last);
  }
  return Value::of_integer(++last);
}

Value apply_unary(const Expression& call, const Value& value, Arena& arena) {
  switch (call.op) {
    case Op::kNot:
      return Value::of_boolean(!value.boolean());
    case Op::kCast:
      return cast(value, call.arguments[0].type, call.type, arena);
    case Op::kLength:
      return Value::of_integer(static_cast<std::int64_t>(count_characters(value.view())));
    case Op::kHashText:
      return Value::of_integer(static_cast<std::int32_t>(
          hash_bytes(value.view().data(), static_cast<int>(value.view().size()))));
    default:
      return limit_length(value.view(), call.index, call.op == Op::kCastLength);
  }
}

Value apply_binary(const Expression& call, const Value& left, const Value& right, Arena& arena) {
  switch (call.op) {
    case Op::kEqual:
      return Value::of_boolean(left == right);
    case Op::kNotEqual:
      return Value::of_boolean(left != right);
    case Op::kLess:
      return Value::of_boolean(left < right);
    case Op::kLessOrEqual:
      return Value::of_boolean(left <= right);
    case Op::kGreater:
      return Value::of_boolean(left > right);
    case Op::kGreaterOrEqual:
      return Value::of_boolean(left >= right);
    case Op::kConcatenate:
      return concatenate(left.view(), right.view(), arena);
    default:
      return arithmetic(call.op, call.type, left, right);
  }
}

Value apply_strict(const Expression& call, const Scope& scope) {
  const Value left = evaluate(call.arguments[0], scope);
  if (call.arguments.size() == 1) return left.null() ? left : apply_unary(call, left, *scope.arena);
  const Value right = evaluate(call.arguments[1], scope);
  if (left.null() || right.null()) return {};
  return apply_binary(call, left, right, *scope.arena);
}

Value compute_plainly(const Expression& expression, const Scope& scope) {
  const Arguments arguments = expression.arguments;
  switch (expression.op) {
    case Op::kExcluded:
      return scope.excluded[expression.index];
    case Op::kNextValue:
      return next_value(expression, scope);
    case Op::kTransactionTime:
      return Value::of_timestamp(scope.transaction_time);
    case Op::kStatementTime:
      return Value::of_timestamp(scope.statement_time);
    case Op::kClockTime:
      return Value::of_timestamp(scope.clock_time);
    case Op::kAnd:
    case Op::kOr:
      return connect_all(arguments, expression.op == Op::kOr, scope);
    case Op::kCase:
      return choose_case(arguments, scope);
    case Op::kCoalesce:
    case Op::kGreatest:
    case Op::kLeast:
      return choose_among(expression.op, arguments, scope);
    case Op::kIn:
      return is_in(arguments, scope);
    case Op::kSame: {
      const Value left = evaluate(arguments[0], scope);
      return Value::of_boolean(left == evaluate(arguments[1], scope));
    }
    default:
      return apply_strict(expression, scope);
  }
}

}  // namespace

Expression make_constant(Value value, Type type) { return {.type = type, .value = value}; }

Expression make_leaf(Op op, Type type, std::size_t index) {
  return {.op = op,
          .type = type,
          .reads_row = op == Op::kColumn || op == Op::kExcluded,
          .constant = op == Op::kParameter,
          .index = static_cast<std::uint32_t>(index)};
}

Expression make_call(Op op, Type type, std::vector<Expression> arguments) {
  Expression call{.op = op, .type = type, .arguments = std::move(arguments)};
  for (const Expression& argument : call.arguments) {
    call.reads_row |= argument.reads_row;
    call.constant &= argument.constant;
    call.folds |= argument.folds;
  }
  call.folds |= call.constant;
  return call;
}

Expression make_call(Op op, Type type, Expression argument) {
  std::vector<Expression> arguments;
  arguments.push_back(std::move(argument));
  return make_call(op, type, std::move(arguments));
}

Expression make_call(Op op, Type type, Expression left, Expression right) {
  std::vector<Expression> arguments;
  arguments.push_back(std::move(left));
  arguments.push_back(std::move(right));
  return make_call(op, type, std::move(arguments));
}

Value compute(const Expression& expression, const Scope& scope) {
  try {
    return compute_plainly(expression, scope);
  } catch (const SqlError&) {
    // PostgreSQL never computes the parts of what its planner has reduced, as in `1 / n + NULL`.
    if (expression.constant || expression.arguments.empty()) throw;
    if (const std::optional<Value> reduced = fold(expression, scope)) return *reduced;
    throw;
  }
}

Value arithmetic(Op op, Type type, const Value& left, const Value& right) {
  if (is_integer(type))
    return Value::of_integer(integer_arithmetic(op, type, left.integer(), right.integer()));
  const Duration result(integer_arithmetic(op, Type::kNumeric, number_in(left), number_in(right)));
  if (type == Type::kInterval) return Value::of_interval(in_range(result));
  return Value::of_timestamp(in_range(WallTime(result)));
}

}  // namespace idemsim::sql
