// PostgreSQL's rules for giving types to literals, parameters and operators (manual, chapter 10).
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "idemsim/models/sql/expression.hpp"

namespace idemsim::sql {

class Coercion {
 public:
  // The text of constants goes into `arena`.
  explicit Coercion(Arena& arena) : arena_(arena) {}

  Expression parameter(int number);
  // A copy of an expression of unknown type, which needs a type of its own.
  Expression use_again(const Expression& unknown);
  // Call last. Fails if a parameter is still without a type.
  [[nodiscard]] std::vector<Type> parameter_types() const;

  // Gives an expression of unknown type this one, and leaves any other as it is.
  void resolve(Expression& expression, Type type);
  // Gives the expressions one type, as the branches of `construct` need.
  Type unify(std::span<Expression* const> expressions, std::string_view construct);

  // The argument of a construct such as WHERE or LIMIT.
  Expression argument(Expression expression, Type type, std::string_view construct);
  Expression assign(Expression expression, ColumnType type, std::string_view column);
  Expression cast_to(Expression expression, ColumnType type);
  Expression apply(std::string_view name, Expression left, Expression right);

 private:
  Expression convert(Expression expression, ColumnType type, Op length_op);
  Expression apply_arithmetic(Op op, std::string_view name, Expression left, Expression right);

  Arena& arena_;
  std::vector<Type> parameters_;
  int unresolved_uses_ = 0;
};

}  // namespace idemsim::sql
