#include "idemsim/models/sql/coercion.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

constexpr int kParametersMax = 65'535;

constexpr auto kOperators = std::to_array<std::pair<std::string_view, Op>>({
    {"=", Op::kEqual},
    {"<>", Op::kNotEqual},
    {"<", Op::kLess},
    {"<=", Op::kLessOrEqual},
    {">", Op::kGreater},
    {">=", Op::kGreaterOrEqual},
    {"+", Op::kAdd},
    {"-", Op::kSubtract},
    {"*", Op::kMultiply},
    {"/", Op::kDivide},
    {"%", Op::kModulo},
    {"||", Op::kConcatenate},
});

[[noreturn]] void throw_no_operator(Type left, std::string_view name, Type right) {
  throw SqlError("42883", "operator does not exist: {} {} {}", name_of(left), name, name_of(right));
}

// The type that an operand of unknown type takes beside one of type `known`.
Type operand_beside(Type known, Op op) {
  if (is_timestamp(known) && op == Op::kAdd) return Type::kInterval;
  if (known == Type::kInterval && (op == Op::kMultiply || op == Op::kDivide)) return Type::kNumeric;
  return known;
}

// kUnknown if there is no such operator.
Type arithmetic_type(Type left, Op op, Type right) {
  constexpr Type kInterval = Type::kInterval;
  if (is_integer(left) && is_integer(right)) {
    const Type type = std::max(left, right);
    if (type == Type::kNumeric && op == Op::kDivide) refuse("division of the type numeric");
    return type;
  }
  if (op == Op::kAdd || op == Op::kSubtract) {
    if (right == kInterval && (is_timestamp(left) || left == kInterval)) return left;
    if (op == Op::kAdd && left == kInterval && is_timestamp(right)) return right;
    if (op == Op::kSubtract && is_timestamp(left) && is_timestamp(right)) return kInterval;
  }
  if (op == Op::kMultiply && is_integer(left) && right == kInterval) return kInterval;
  if (left == kInterval && is_integer(right)) {
    if (op == Op::kMultiply) return kInterval;
    if (op == Op::kDivide) refuse("division of an interval");
  }
  return Type::kUnknown;
}

}  // namespace

Expression Coercion::parameter(int number) {
  if (number < 1 || number > kParametersMax)
    throw SqlError("42P02", "there is no parameter ${}", number);
  const auto index = static_cast<std::size_t>(number - 1);
  if (index >= parameters_.size()) parameters_.resize(index + 1);
  if (parameters_[index] == Type::kUnknown) ++unresolved_uses_;
  return make_leaf(Op::kParameter, parameters_[index], index);
}

Expression Coercion::use_again(const Expression& unknown) {
  if (unknown.op == Op::kParameter) ++unresolved_uses_;
  return unknown;
}

std::vector<Type> Coercion::parameter_types() const {
  const auto unknown = std::ranges::find(parameters_, Type::kUnknown);
  if (unknown != parameters_.end()) {
    throw SqlError("42P18", "could not determine data type of parameter ${}",
                   unknown - parameters_.begin() + 1);
  }
  if (unresolved_uses_ > 0) throw SqlError("42P08", "could not determine data type of a parameter");
  return parameters_;
}

void Coercion::resolve(Expression& expression, Type type) {
  if (expression.type != Type::kUnknown) return;
  expression.type = type;
  if (expression.op == Op::kConstant) {
    expression.value = read_as(expression.value, type, arena_);
    return;
  }
  Type& known = parameters_[expression.index];
  if (known != Type::kUnknown && known != type) {
    throw SqlError("42P08", "inconsistent types deduced for parameter ${}", expression.index + 1);
  }
  known = type;
  --unresolved_uses_;
}

Type Coercion::unify(std::span<Expression* const> expressions, std::string_view construct) {
  Type common = Type::kUnknown;
  for (const Expression* expression : expressions) {
    const Type type = expression->type;
    if (common != Type::kUnknown && type != Type::kUnknown && !same_family(common, type)) {
      throw SqlError("42804", "{} types {} and {} cannot be matched", construct, name_of(common),
                     name_of(type));
    }
    common = std::max(common, type);
  }
  if (common == Type::kUnknown) common = Type::kText;
  for (Expression* expression : expressions) resolve(*expression, common);
  return common;
}

Expression Coercion::argument(Expression expression, Type type, std::string_view construct) {
  resolve(expression, type);
  if (!same_family(expression.type, type)) {
    throw SqlError("42804", "argument of {} must be type {}, not type {}", construct, name_of(type),
                   name_of(expression.type));
  }
  return expression;
}

Expression Coercion::assign(Expression expression, ColumnType type, std::string_view column) {
  resolve(expression, type.type);
  if (!same_family(expression.type, type.type) && !is_text(type.type)) {
    throw SqlError("42804", "column \"{}\" is of type {} but expression is of type {}", column,
                   name_of(type.type), name_of(expression.type));
  }
  return convert(std::move(expression), type, Op::kAssignLength);
}

Expression Coercion::cast_to(Expression expression, ColumnType type) {
  resolve(expression, type.type);
  const Type from = expression.type;
  const bool as_flag =
      std::min(from, type.type) == Type::kBoolean && std::max(from, type.type) == Type::kInt4;
  if (!same_family(from, type.type) && !is_text(from) && !is_text(type.type) && !as_flag) {
    throw SqlError("42846", "cannot cast type {} to {}", name_of(from), name_of(type.type));
  }
  return convert(std::move(expression), type, Op::kCastLength);
}

Expression Coercion::convert(Expression expression, ColumnType type, Op length_op) {
  resolve(expression, type.type);
  // PostgreSQL keeps days apart from hours, and prints them so.
  if (expression.type == Type::kInterval && is_text(type.type))
    refuse("turning an interval into text");
  const bool widens = same_family(expression.type, type.type) &&
                      (is_text(type.type) || expression.type < type.type);
  if (widens && expression.op <= Op::kExcluded) expression.type = type.type;
  if (expression.type != type.type)
    expression = make_call(Op::kCast, type.type, std::move(expression));
  if (type.length == 0) return expression;
  Expression limited = make_call(length_op, type.type, std::move(expression));
  limited.index = type.length;
  return limited;
}

Expression Coercion::apply(std::string_view name, Expression left, Expression right) {
  const auto* found = std::ranges::find(kOperators, name, &decltype(kOperators)::value_type::first);
  if (found == kOperators.end()) refuse("the operator {}", name);
  const Op op = found->second;
  if (op == Op::kConcatenate) {
    resolve(left, Type::kText);
    resolve(right, Type::kText);
    if (!is_text(left.type) && !is_text(right.type)) throw_no_operator(left.type, name, right.type);
    left = cast_to(std::move(left), {Type::kText});
    return make_call(op, Type::kText, std::move(left), cast_to(std::move(right), {Type::kText}));
  }
  if (op >= Op::kAdd) return apply_arithmetic(op, name, std::move(left), std::move(right));

  Type known = std::max(left.type, right.type);
  if (known == Type::kUnknown || is_text(known)) known = Type::kText;
  resolve(left, known);
  resolve(right, known);
  if (!same_family(left.type, right.type)) throw_no_operator(left.type, name, right.type);
  return make_call(op, Type::kBoolean, std::move(left), std::move(right));
}

Expression Coercion::apply_arithmetic(Op op, std::string_view name, Expression left,
                                      Expression right) {
  const Type known = std::max(left.type, right.type);
  if (known == Type::kUnknown)
    throw SqlError("42725", "operator is not unique: unknown {} unknown", name);
  if (op == Op::kSubtract && left.type == Type::kUnknown && is_text(known))
    refuse("the operator - of jsonb");
  const Type other = operand_beside(known, op);
  const Type type = arithmetic_type(left.type == Type::kUnknown ? other : left.type, op,
                                    right.type == Type::kUnknown ? other : right.type);
  if (type == Type::kUnknown) throw_no_operator(left.type, name, right.type);
  resolve(left, other);
  resolve(right, other);
  return make_call(op, type, std::move(left), std::move(right));
}

}  // namespace idemsim::sql
