// Turns the expressions of one statement's parse tree into typed ones.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "idemsim/models/sql/coercion.hpp"
#include "idemsim/models/sql/parse_tree.hpp"
#include "idemsim/models/sql/plan.hpp"
#include "idemsim/models/sql/schema.hpp"

namespace idemsim::sql {

class Binder : public Coercion {
 public:
  // What an expression may refer to.
  struct Names {
    const Schema* table = nullptr;
    std::string_view alias;
    bool excluded = false;
    // Collects the aggregates, where they are allowed. Each is then read as a column of their row.
    std::vector<Aggregate>* aggregates = nullptr;
  };

  explicit Binder(Arena& arena) : Coercion(arena), arena_(arena) {}

  Expression bind(const Node& node);
  Expression bind_condition(const Node& node, std::string_view construct);
  Expression bind_column(std::size_t column);
  // The table of a reference such as `t.id` or `t.*`: true for EXCLUDED.
  bool bind_qualifier(Nodes fields);

  Names names;
  // Those read outside any aggregate, without repeats.
  ColumnList columns_read;

 private:
  Expression bind_constant(const PgQuery__AConst& constant);
  Expression bind_reference(const PgQuery__ColumnRef& reference);
  Expression bind_operator(const PgQuery__AExpr& call);
  Expression bind_sign(std::string_view sign, const Node& node);
  Expression bind_binary(std::string_view name, const Node& left, const Node& right);
  Expression bind_in(const Node& subject, Nodes nodes);
  Expression bind_between(const PgQuery__AExpr& call);
  Expression bind_logic(const PgQuery__BoolExpr& logic);
  Expression bind_boolean_test(const PgQuery__BooleanTest& test);
  Expression bind_case(const PgQuery__CaseExpr& choice);
  Expression bind_list(Op op, Nodes nodes, std::string_view construct);
  Expression bind_function(const PgQuery__FuncCall& call);
  Expression bind_aggregate(Aggregate::Kind kind, const PgQuery__FuncCall& call);

  Arena& arena_;
  std::size_t nodes_ = 0;
};

// The name that PostgreSQL gives to an output column without AS.
std::string_view output_name(const Node& node);

}  // namespace idemsim::sql
