#include "idemsim/models/sql/binder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

// BETWEEN, NULLIF and CASE repeat an operand, so nesting them doubles the size each time.
constexpr std::size_t kNodesMax = 200'000;

Expression negate_if(bool negate, Expression expression) {
  return negate ? make_call(Op::kNot, Type::kBoolean, std::move(expression))
                : std::move(expression);
}

Expression is_same(Expression expression, Value value) {
  const Type type = expression.type;
  return make_call(Op::kSame, Type::kBoolean, std::move(expression), make_constant(value, type));
}

// Empty unless the node has a name of its own, which outranks that of a cast or CASE around it.
std::string_view own_name(const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return string_in(*node.column_ref->fields[node.column_ref->n_fields - 1]);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return builtin_name({node.func_call->funcname, node.func_call->n_funcname});
    case PG_QUERY__NODE__NODE_A_EXPR:
      return node.a_expr->kind == PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF ? "nullif" : "";
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return "coalesce";
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
      return node.min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? "greatest" : "least";
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return node.sqlvalue_function->op == PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP
                 ? "localtimestamp"
                 : "current_timestamp";
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return own_name(*node.type_cast->arg);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
      return node.case_expr->defresult != nullptr ? own_name(*node.case_expr->defresult) : "";
    default:
      return "";
  }
}

Expression bind_keyword(const PgQuery__SQLValueFunction& keyword) {
  if (keyword.op == PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP) {
    return make_leaf(Op::kTransactionTime, Type::kTimestampTz);
  }
  if (keyword.op == PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP) {
    return make_leaf(Op::kTransactionTime, Type::kTimestamp);
  }
  refuse("{}", enum_name(pg_query__sqlvalue_function_op__descriptor, keyword.op));
}

}  // namespace

std::string_view output_name(const Node& node) {
  if (const std::string_view name = own_name(node); !name.empty()) return name;
  if (node.node_case == PG_QUERY__NODE__NODE_TYPE_CAST) {
    return builtin_name({node.type_cast->type_name->names, node.type_cast->type_name->n_names});
  }
  return node.node_case == PG_QUERY__NODE__NODE_CASE_EXPR ? "case" : "?column?";
}

Expression Binder::bind(const Node& node) {
  if (++nodes_ > kNodesMax) {
    throw InputError(fmt::format("a SQL statement is over the limit of {} terms", kNodesMax));
  }
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_A_CONST:
      return bind_constant(*node.a_const);
    case PG_QUERY__NODE__NODE_PARAM_REF:
      return parameter(node.param_ref->number);
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return bind_reference(*node.column_ref);
    case PG_QUERY__NODE__NODE_A_EXPR:
      return bind_operator(*node.a_expr);
    case PG_QUERY__NODE__NODE_BOOL_EXPR:
      return bind_logic(*node.bool_expr);
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST:
      return bind_boolean_test(*node.boolean_test);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
      return bind_case(*node.case_expr);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return bind_function(*node.func_call);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return bind_keyword(*node.sqlvalue_function);
    case PG_QUERY__NODE__NODE_NULL_TEST:
      handle_only(node.null_test->base, {"arg", "nulltesttype"});
      return negate_if(node.null_test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL,
                       is_same(bind(*node.null_test->arg), Value()));
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return bind_list(Op::kCoalesce, {node.coalesce_expr->args, node.coalesce_expr->n_args},
                       "COALESCE");
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: {
      const bool greatest = node.min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST;
      return bind_list(greatest ? Op::kGreatest : Op::kLeast,
                       {node.min_max_expr->args, node.min_max_expr->n_args},
                       greatest ? "GREATEST" : "LEAST");
    }
    case PG_QUERY__NODE__NODE_TYPE_CAST: {
      const ColumnType type = read_type(*node.type_cast->type_name);
      return cast_to(bind(*node.type_cast->arg), type);
    }
    case PG_QUERY__NODE__NODE_SET_TO_DEFAULT:
      throw SqlError("42601", "DEFAULT is not allowed in this context");
    default:
      refuse_node(node);
  }
}

Expression Binder::bind_condition(const Node& node, std::string_view construct) {
  return argument(bind(node), Type::kBoolean, construct);
}

Expression Binder::bind_constant(const PgQuery__AConst& constant) {
  if (constant.isnull != 0) return {};
  switch (constant.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL:
      return make_constant(Value::of_integer(constant.ival->ival), Type::kInt4);
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
      return make_constant(Value::of_boolean(constant.boolval->boolval != 0), Type::kBoolean);
    case PG_QUERY__A__CONST__VAL_SVAL:
      return make_constant(Value::of_text(arena_.copy(constant.sval->sval)), Type::kUnknown);
    case PG_QUERY__A__CONST__VAL_FVAL: {
      const Value value = read_as(Value::of_text(constant.fval->fval), Type::kNumeric, arena_);
      return make_constant(value, fits(value.integer(), Type::kInt4) ? Type::kInt4 : Type::kInt8);
    }
    default:
      refuse("bit strings");
  }
}

Expression Binder::bind_column(std::size_t column) {
  if (std::ranges::find(columns_read, column) == columns_read.end()) columns_read.push_back(column);
  return make_leaf(Op::kColumn, names.table->columns[column].type.type, column);
}

bool Binder::bind_qualifier(Nodes fields) {
  if (fields.size() > 2) refuse("a schema in the name of a column");
  if (fields.size() == 1) return false;
  const std::string_view table = string_in(*fields[0]);
  if (names.excluded && table == "excluded") return true;
  if (table != names.alias)
    throw SqlError("42P01", "missing FROM-clause entry for table \"{}\"", table);
  return false;
}

Expression Binder::bind_reference(const PgQuery__ColumnRef& reference) {
  const Nodes fields(reference.fields, reference.n_fields);
  const bool excluded = bind_qualifier(fields);
  if (fields.back()->node_case == PG_QUERY__NODE__NODE_A_STAR) refuse("whole rows as values");
  const std::string_view name = string_in(*fields.back());
  const auto column = names.table != nullptr ? names.table->find_column(name) : std::nullopt;
  if (!column) {
    if (is_system_column(name)) refuse("the system column {}", name);
    if (name == names.alias || (names.excluded && name == "excluded"))
      refuse("whole rows as values");
    throw SqlError("42703", "column \"{}\" does not exist", name);
  }
  if (names.excluded && fields.size() == 1)
    throw SqlError("42702", "column reference \"{}\" is ambiguous", name);
  return excluded ? make_leaf(Op::kExcluded, names.table->columns[*column].type.type, *column)
                  : bind_column(*column);
}

Expression Binder::bind_binary(std::string_view name, const Node& left, const Node& right) {
  Expression first = bind(left);
  return apply(name, std::move(first), bind(right));
}

Expression Binder::bind_operator(const PgQuery__AExpr& call) {
  const std::string_view name = builtin_name({call.name, call.n_name});
  switch (call.kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP:
      return call.lexpr == nullptr ? bind_sign(name, *call.rexpr)
                                   : bind_binary(name, *call.lexpr, *call.rexpr);
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT: {
      Expression same = bind_binary("=", *call.lexpr, *call.rexpr);
      same.op = Op::kSame;
      return negate_if(call.kind == PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT, std::move(same));
    }
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF: {
      std::vector<Expression> arguments(3);
      arguments[0] = bind_binary("=", *call.lexpr, *call.rexpr);
      arguments[2] = bind(*call.lexpr);
      const Type type = arguments[0].arguments[0].type;
      resolve(arguments[2], type);
      return make_call(Op::kCase, type, std::move(arguments));
    }
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN:
      return negate_if(name == "<>", bind_in(*call.lexpr, list_in(*call.rexpr)));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN:
      return bind_between(call);
    default:
      refuse("{}", enum_name(pg_query__a__expr__kind__descriptor, call.kind));
  }
}

Expression Binder::bind_sign(std::string_view sign, const Node& node) {
  Expression operand = bind(node);
  const Type type = operand.type;
  if (sign == "+" && is_integer(type)) return operand;
  if (sign != "-" || (!is_integer(type) && type != Type::kInterval)) {
    refuse("the prefix operator {} on the type {}", sign, name_of(type));
  }
  return make_call(Op::kMultiply, type, std::move(operand),
                   make_constant(Value::of_integer(-1), Type::kInt2));
}

// As in PostgreSQL, several items that read no column share one type and are tried first.
Expression Binder::bind_in(const Node& subject, Nodes nodes) {
  const Expression wanted = bind(subject);
  std::vector<Expression> items;
  std::vector<Expression> list{wanted};
  for (const Node* node : nodes) {
    items.push_back(bind(*node));
    if (!items.back().reads_row) list.push_back(items.back());
  }
  const Type widest = std::ranges::max_element(list, {}, &Expression::type)->type;
  const auto fits_list = [&](const Expression& item) {
    return item.type == Type::kUnknown || same_family(item.type, widest);
  };
  std::vector<Expression> tests;
  if (list.size() > 2 && std::ranges::all_of(list, fits_list)) {
    for (Expression& item : list) resolve(item, widest == Type::kUnknown ? Type::kText : widest);
    tests.push_back(make_call(Op::kIn, Type::kBoolean, std::move(list)));
    std::erase_if(items, [](const Expression& item) { return !item.reads_row; });
  }
  const auto subject_again = [&] {
    return wanted.type == Type::kUnknown ? use_again(wanted) : bind(subject);
  };
  for (Expression& item : items)
    tests.push_back(apply("=", tests.empty() ? wanted : subject_again(), std::move(item)));
  return tests.size() == 1 ? std::move(tests[0])
                           : make_call(Op::kOr, Type::kBoolean, std::move(tests));
}

Expression Binder::bind_between(const PgQuery__AExpr& call) {
  const Nodes bounds = list_in(*call.rexpr);
  Expression above = bind_binary(">=", *call.lexpr, *bounds[0]);
  Expression below = bind_binary("<=", *call.lexpr, *bounds[1]);
  return negate_if(call.kind == PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN,
                   make_call(Op::kAnd, Type::kBoolean, std::move(above), std::move(below)));
}

Expression Binder::bind_logic(const PgQuery__BoolExpr& logic) {
  if (logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR)
    return negate_if(true, bind_condition(*logic.args[0], "NOT"));
  const bool all = logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR;
  std::vector<Expression> arguments;
  for (const Node* node : Nodes(logic.args, logic.n_args))
    arguments.push_back(bind_condition(*node, all ? "AND" : "OR"));
  return make_call(all ? Op::kAnd : Op::kOr, Type::kBoolean, std::move(arguments));
}

Expression Binder::bind_boolean_test(const PgQuery__BooleanTest& test) {
  // The tests come in pairs: IS TRUE, IS NOT TRUE, and so on for FALSE and UNKNOWN.
  constexpr std::array kValues{Value::of_boolean(true), Value::of_boolean(false), Value()};
  const auto kind = static_cast<std::size_t>(test.booltesttype - PG_QUERY__BOOL_TEST_TYPE__IS_TRUE);
  return negate_if(kind % 2 == 1, is_same(bind_condition(*test.arg, "IS"), kValues.at(kind / 2)));
}

Expression Binder::bind_case(const PgQuery__CaseExpr& choice) {
  std::vector<Expression> arguments;
  for (const Node* node : Nodes(choice.args, choice.n_args)) {
    const PgQuery__CaseWhen& when = *node->case_when;
    if (choice.arg == nullptr) {
      arguments.push_back(bind_condition(*when.expr, "CASE/WHEN"));
    } else {
      Expression subject = bind(*choice.arg);
      resolve(subject, Type::kText);
      arguments.push_back(apply("=", std::move(subject), bind(*when.expr)));
    }
    arguments.push_back(bind(*when.result));
  }
  arguments.push_back(choice.defresult != nullptr ? bind(*choice.defresult) : Expression());
  std::vector<Expression*> results{&arguments.back()};
  for (std::size_t i = 1; i < arguments.size(); i += 2) results.push_back(&arguments[i]);
  const Type type = unify(results, "CASE");
  return make_call(Op::kCase, type, std::move(arguments));
}

Expression Binder::bind_list(Op op, Nodes nodes, std::string_view construct) {
  std::vector<Expression> arguments(nodes.size());
  std::vector<Expression*> all(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    arguments[i] = bind(*nodes[i]);
    all[i] = &arguments[i];
  }
  const Type type = unify(all, construct);
  return make_call(op, type, std::move(arguments));
}

Expression Binder::bind_function(const PgQuery__FuncCall& call) {
  handle_only(call.base, {"funcname", "args", "agg_star", "funcformat"});
  const std::string_view name = builtin_name({call.funcname, call.n_funcname});
  if (name == "count" && call.agg_star != 0) return bind_aggregate(Aggregate::Kind::kCount, call);
  if (call.n_args == 0 && call.agg_star == 0) {
    if (name == "now" || name == "transaction_timestamp")
      return make_leaf(Op::kTransactionTime, Type::kTimestampTz);
    if (name == "statement_timestamp") return make_leaf(Op::kStatementTime, Type::kTimestampTz);
    if (name == "clock_timestamp") return make_leaf(Op::kClockTime, Type::kTimestampTz);
  }
  if (call.n_args == 1) {
    if (name == "count") return bind_aggregate(Aggregate::Kind::kCount, call);
    if (name == "sum") return bind_aggregate(Aggregate::Kind::kSum, call);
    if (name == "min") return bind_aggregate(Aggregate::Kind::kMin, call);
    if (name == "max") return bind_aggregate(Aggregate::Kind::kMax, call);
    if (name == "hashtext" || name == "length") {
      Expression text = bind(*call.args[0]);
      resolve(text, Type::kText);
      if (!is_text(text.type))
        throw SqlError("42883", "function {}({}) does not exist", name, name_of(text.type));
      return make_call(name == "length" ? Op::kLength : Op::kHashText, Type::kInt4,
                       std::move(text));
    }
  }
  if (name == "mod" && call.n_args == 2) return bind_binary("%", *call.args[0], *call.args[1]);
  if (name.ends_with("advisory_xact_lock")) refuse("{}() other than as a whole SELECT", name);
  refuse("the function {}() with {} arguments", name, call.n_args);
}

Expression Binder::bind_aggregate(Aggregate::Kind kind, const PgQuery__FuncCall& call) {
  std::vector<Aggregate>* aggregates = std::exchange(names.aggregates, nullptr);
  if (aggregates == nullptr) throw SqlError("42803", "aggregate functions are not allowed here");
  const ColumnList outside = columns_read;
  Expression operand = call.n_args == 1 ? bind(*call.args[0])
                                        : make_constant(Value::of_boolean(true), Type::kBoolean);
  columns_read = outside;
  names.aggregates = aggregates;

  const std::string_view name = builtin_name({call.funcname, call.n_funcname});
  Type type = operand.type;
  if (kind == Aggregate::Kind::kCount) {
    type = Type::kInt8;
  } else if (type == Type::kUnknown) {
    refuse("{}() of a value with no type", name);
  } else if (kind == Aggregate::Kind::kSum && is_integer(type)) {
    type = type < Type::kInt8 ? Type::kInt8 : Type::kNumeric;
  } else if (kind == Aggregate::Kind::kSum ? type != Type::kInterval
                                           : type == Type::kBoolean || type == Type::kUuid) {
    throw SqlError("42883", "function {}({}) does not exist", name, name_of(type));
  }
  aggregates->push_back({kind, type, std::move(operand)});
  return make_leaf(Op::kColumn, type, aggregates->size() - 1);
}

}  // namespace idemsim::sql
