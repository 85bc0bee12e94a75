#include "idemsim/models/sql/planner.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "idemsim/models/sql/binder.hpp"
#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

constexpr std::size_t kOutputsMax = 1664;
constexpr std::size_t kInsertCellsMax = 1'000'000;

bool is_default(const Node& node) { return node.node_case == PG_QUERY__NODE__NODE_SET_TO_DEFAULT; }

bool is_star(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_COLUMN_REF &&
         node.column_ref->fields[node.column_ref->n_fields - 1]->node_case ==
             PG_QUERY__NODE__NODE_A_STAR;
}

bool same_expression(const Expression& left, const Expression& right) {
  return left.op == right.op && left.index == right.index && left.value == right.value &&
         std::ranges::equal(left.arguments, right.arguments, same_expression);
}

// Binds the clauses in PostgreSQL's order, since the first use of a parameter decides its type.
class QueryPlanner {
 public:
  QueryPlanner(const Catalog& catalog, Arena& arena, Plan& plan)
      : catalog_(catalog), arena_(arena), plan_(plan), binder_(arena) {}

  void plan_select(const PgQuery__SelectStmt& select) {
    handle_only(select.base, {"target_list", "from_clause", "where_clause", "sort_clause",
                              "limit_offset", "limit_count", "limit_option", "locking_clause"});
    if (select.limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES) refuse("WITH TIES");
    if (select.n_from_clause > 1) refuse("joins");
    if (select.n_from_clause == 1) {
      if (select.from_clause[0]->node_case != PG_QUERY__NODE__NODE_RANGE_VAR)
        refuse_node(*select.from_clause[0]);
      open(*select.from_clause[0]->range_var);
    } else if (plan_advisory_lock(select)) {
      return;
    }
    binder_.names.aggregates = &plan_.aggregates;
    plan_outputs({select.target_list, select.n_target_list});
    binder_.names.aggregates = nullptr;
    const ColumnList ungrouped = binder_.columns_read;
    plan_filter(select.where_clause);
    for (const Node* key : Nodes(select.sort_clause, select.n_sort_clause))
      plan_sort_key(*key->sort_by);
    plan_.offset = plan_count(select.limit_offset, "OFFSET");
    plan_.limit = plan_count(select.limit_count, "LIMIT");
    if (select.n_locking_clause > 1) refuse("several locking clauses");
    if (select.n_locking_clause == 1) plan_lock(*select.locking_clause[0]->locking_clause);
    if (plan_.aggregates.empty()) return;
    if (!plan_.order.empty()) refuse("ORDER BY with aggregates");
    if (!ungrouped.empty()) {
      throw SqlError(
          "42803",
          "column \"{}.{}\" must appear in the GROUP BY clause or be used in an aggregate function",
          binder_.names.alias, schema().column_names[ungrouped[0]]);
    }
  }

  void plan_insert(const PgQuery__InsertStmt& insert) {
    handle_only(insert.base,
                {"relation", "cols", "select_stmt", "on_conflict_clause", "returning_list"});
    open(*insert.relation);
    const ColumnList columns = insert_columns({insert.cols, insert.n_cols});
    const Binder::Names names = std::exchange(binder_.names, {});
    if (insert.select_stmt == nullptr) {
      plan_row({}, {});
    } else {
      plan_values(*insert.select_stmt->select_stmt, columns, insert.n_cols > 0);
    }
    binder_.names = names;
    if (insert.on_conflict_clause != nullptr) plan_on_conflict(*insert.on_conflict_clause);
    plan_outputs({insert.returning_list, insert.n_returning_list});
  }

  void plan_update(const PgQuery__UpdateStmt& update) {
    handle_only(update.base, {"relation", "target_list", "where_clause", "returning_list"});
    open(*update.relation);
    plan_filter(update.where_clause);
    plan_outputs({update.returning_list, update.n_returning_list});
    resolve_outputs();
    plan_assignments({update.target_list, update.n_target_list});
  }

  void plan_delete(const PgQuery__DeleteStmt& removal) {
    handle_only(removal.base, {"relation", "where_clause", "returning_list"});
    open(*removal.relation);
    plan_filter(removal.where_clause);
    plan_outputs({removal.returning_list, removal.n_returning_list});
  }

  void finish() {
    resolve_outputs();
    plan_.parameters = binder_.parameter_types();
    if (late_error_) throw SqlError(*late_error_);
    if (plan_.table != nullptr && plan_.command != Command::kInsert)
      plan_.access = choose_access(plan_);
    const auto note = [&](const Expression& expression) {
      if (expression.folds) plan_.folded.push_back(&expression);
    };
    for (const auto& row : plan_.rows) std::ranges::for_each(row, note);
    if (plan_.command == Command::kUpdate)
      std::ranges::for_each(plan_.assignments, note, &Assignment::value);
    std::ranges::for_each(plan_.outputs, note);
    if (plan_.command == Command::kInsert)
      std::ranges::for_each(plan_.assignments, note, &Assignment::value);
    std::ranges::for_each(plan_.aggregates, note, &Aggregate::operand);
    std::ranges::for_each(plan_.order, note, &SortKey::value);
    if (plan_.filter) note(*plan_.filter);
  }

 private:
  [[nodiscard]] const Schema& schema() const { return plan_.table->schema(); }

  void open(const PgQuery__RangeVar& relation) {
    plan_.table = &catalog_.table(table_name(relation));
    binder_.names = {.table = &schema(), .alias = schema().name};
    if (relation.alias == nullptr) return;
    handle_only(relation.alias->base, {"aliasname"});
    binder_.names.alias = relation.alias->aliasname;
  }

  void plan_filter(const Node* where) {
    if (where != nullptr) plan_.filter = binder_.bind_condition(*where, "WHERE");
  }

  void plan_outputs(Nodes targets) {
    for (const Node* node : targets) {
      const PgQuery__ResTarget& target = *node->res_target;
      handle_only(target.base, {"name", "val"});
      if (is_star(*target.val)) {
        plan_star(*target.val->column_ref);
      } else {
        plan_.outputs.push_back(binder_.bind(*target.val));
        name_output(target);
      }
      if (plan_.outputs.size() > kOutputsMax)
        throw SqlError("54011", "target lists can have at most {} entries", kOutputsMax);
    }
  }

  void name_output(const PgQuery__ResTarget& target) {
    plan_.output_names.push_back(
        arena_.copy(is_set(target.name) ? target.name : output_name(*target.val)));
  }

  void plan_star(const PgQuery__ColumnRef& star) {
    binder_.bind_qualifier({star.fields, star.n_fields});
    if (plan_.table == nullptr)
      throw SqlError("42601", "SELECT * with no tables specified is not valid");
    for (std::size_t column = 0; column < plan_.table->width(); ++column) {
      plan_.outputs.push_back(binder_.bind_column(column));
      plan_.output_names.push_back(schema().column_names[column]);
    }
  }

  void resolve_outputs() {
    for (Expression& output : plan_.outputs) binder_.resolve(output, Type::kText);
  }

  bool plan_advisory_lock(const PgQuery__SelectStmt& select) {
    if (select.n_target_list != 1) return false;
    const PgQuery__ResTarget& target = *select.target_list[0]->res_target;
    if (target.val->node_case != PG_QUERY__NODE__NODE_FUNC_CALL) return false;
    const PgQuery__FuncCall& call = *target.val->func_call;
    const std::string_view name = builtin_name({call.funcname, call.n_funcname});
    const bool waits = name == "pg_advisory_xact_lock";
    if (!waits && name != "pg_try_advisory_xact_lock") return false;
    if (select.where_clause != nullptr) return false;
    handle_only(select.base, {"target_list"});
    handle_only(call.base, {"funcname", "args"});

    AdvisoryLock& lock = plan_.advisory_lock.emplace(AdvisoryLock{.waits = waits});
    const Type type = call.n_args == 1 ? Type::kInt8 : Type::kInt4;
    bool exists = call.n_args == 1 || call.n_args == 2;
    for (const Node* node : Nodes(call.args, call.n_args)) {
      Expression& part = lock.key.emplace_back(binder_.bind(*node));
      binder_.resolve(part, type);
      exists &= is_integer(part.type) && part.type <= type;
    }
    if (!exists) throw SqlError("42883", "function {} does not exist for these arguments", name);
    name_output(target);
    return true;
  }

  // ORDER BY takes an output's name or number before it takes an expression.
  Expression* sorted_output(const Node& node) {
    if (node.node_case == PG_QUERY__NODE__NODE_A_CONST) {
      if (node.a_const->val_case != PG_QUERY__A__CONST__VAL_IVAL)
        throw SqlError("42601", "non-integer constant in ORDER BY");
      const std::int32_t number = node.a_const->ival->ival;
      if (number < 1 || std::cmp_greater(number, plan_.outputs.size())) {
        throw SqlError("42P10", "ORDER BY position {} is not in select list", number);
      }
      return &plan_.outputs[static_cast<std::size_t>(number - 1)];
    }
    if (node.node_case != PG_QUERY__NODE__NODE_COLUMN_REF || node.column_ref->n_fields != 1)
      return nullptr;
    const std::string_view name = string_in(*node.column_ref->fields[0]);
    Expression* found = nullptr;
    for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
      if (plan_.output_names[i] != name) continue;
      if (found != nullptr && !same_expression(*found, plan_.outputs[i]))
        throw SqlError("42702", "ORDER BY \"{}\" is ambiguous", name);
      found = &plan_.outputs[i];
    }
    return found;
  }

  void plan_sort_key(const PgQuery__SortBy& key) {
    handle_only(key.base, {"node", "sortby_dir", "sortby_nulls"});
    Expression* output = sorted_output(*key.node);
    if (output != nullptr) binder_.resolve(*output, Type::kText);
    binder_.names.aggregates = &plan_.aggregates;
    Expression value = output != nullptr ? *output : binder_.bind(*key.node);
    binder_.names.aggregates = nullptr;
    binder_.resolve(value, Type::kText);
    const bool descending = key.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
    const bool nulls_first = key.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT
                                 ? descending
                                 : key.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
    const auto repeats = [&](const SortKey& earlier) {
      return same_expression(earlier.value, value);
    };
    if (std::ranges::none_of(plan_.order, repeats))
      plan_.order.push_back({std::move(value), {descending, nulls_first}});
  }

  std::optional<Expression> plan_count(const Node* node, std::string_view construct) {
    if (node == nullptr) return std::nullopt;
    Expression count = binder_.argument(binder_.bind(*node), Type::kInt8, construct);
    if (count.reads_row)
      throw SqlError("42P10", "argument of {} must not contain variables", construct);
    return count;
  }

  void plan_lock(const PgQuery__LockingClause& clause) {
    if (clause.strength == PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORKEYSHARE) refuse("FOR KEY SHARE");
    if (!plan_.aggregates.empty())
      throw SqlError("0A000", "FOR UPDATE is not allowed with aggregate functions");
    for (const Node* node : Nodes(clause.locked_rels, clause.n_locked_rels)) {
      handle_only(node->range_var->base, {"relname", "inh", "relpersistence"});
      if (node->range_var->relname != binder_.names.alias) {
        throw SqlError("42P01", "relation \"{}\" in FOR UPDATE clause not found in FROM clause",
                       node->range_var->relname);
      }
    }
    if (plan_.table == nullptr) return;
    plan_.lock = clause.strength == PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORSHARE
                     ? LockMode::kShared
                     : LockMode::kExclusive;
    if (clause.wait_policy == PG_QUERY__LOCK_WAIT_POLICY__LockWaitSkip)
      plan_.wait_policy = WaitPolicy::kSkip;
    if (clause.wait_policy == PG_QUERY__LOCK_WAIT_POLICY__LockWaitError)
      plan_.wait_policy = WaitPolicy::kFail;
  }

  std::size_t target_column(const PgQuery__ResTarget& target) {
    handle_only(target.base, {"name", "val"});
    const auto column = schema().find_column(target.name);
    if (!column)
      throw SqlError("42703", "column \"{}\" of relation \"{}\" does not exist", target.name,
                     schema().name);
    return *column;
  }

  ColumnList insert_columns(Nodes targets) {
    ColumnList columns(targets.empty() ? plan_.table->width() : 0);
    std::iota(columns.begin(), columns.end(), 0);
    for (const Node* node : targets) {
      const std::size_t column = target_column(*node->res_target);
      if (std::ranges::find(columns, column) != columns.end()) {
        throw SqlError("42701", "column \"{}\" specified more than once", node->res_target->name);
      }
      columns.push_back(column);
    }
    return columns;
  }

  // Binds all the values before it converts any.
  std::vector<Assignment> bind_values(const ColumnList& columns, Nodes values) {
    std::vector<Assignment> bound(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!is_default(*values[i])) bound[i].value = binder_.bind(*values[i]);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Column& column = schema().columns[columns[i]];
      const std::string_view name = schema().column_names[columns[i]];
      if (is_default(*values[i])) {
        bound[i] = {columns[i], column.default_value};
        continue;
      }
      bound[i] = {columns[i], binder_.assign(std::move(bound[i].value), column.type, name)};
      if (column.generated_always)
        late_error_ = SqlError("428C9", "column \"{}\" can only be set to DEFAULT", name);
    }
    return bound;
  }

  void plan_values(const PgQuery__SelectStmt& source, const ColumnList& columns, bool named) {
    if (source.n_values_lists == 0) refuse("INSERT ... SELECT");
    handle_only(source.base, {"values_lists"});
    if (source.n_values_lists * plan_.table->width() > kInsertCellsMax) {
      throw InputError(fmt::format("an INSERT is over the limit of {} cells", kInsertCellsMax));
    }
    for (const Node* row : Nodes(source.values_lists, source.n_values_lists)) {
      const Nodes values = list_in(*row);
      if (values.size() != list_in(*source.values_lists[0]).size())
        throw SqlError("42601", "VALUES lists must all be the same length");
      if (values.size() > columns.size())
        throw SqlError("42601", "INSERT has more expressions than target columns");
      if (named && values.size() < columns.size())
        throw SqlError("42601", "INSERT has more target columns than expressions");
      plan_row(columns, values);
    }
  }

  void plan_row(const ColumnList& columns, Nodes values) {
    std::vector<Expression>& row = plan_.rows.emplace_back();
    for (const Column& column : schema().columns) row.push_back(column.default_value);
    for (Assignment& given : bind_values(columns, values))
      row[given.column] = std::move(given.value);
  }

  void plan_assignments(Nodes targets) {
    ColumnList columns;
    std::vector<Node*> values;
    for (const Node* node : targets) {
      const std::size_t column = target_column(*node->res_target);
      if (std::ranges::find(columns, column) != columns.end()) {
        throw SqlError("42601", "multiple assignments to same column \"{}\"",
                       node->res_target->name);
      }
      columns.push_back(column);
      values.push_back(node->res_target->val);
    }
    plan_.assignments = bind_values(columns, values);
    std::ranges::sort(plan_.assignments, {}, &Assignment::column);
  }

  void plan_on_conflict(const PgQuery__OnConflictClause& clause) {
    const bool updates = clause.action == PG_QUERY__ON_CONFLICT_ACTION__ONCONFLICT_UPDATE;
    if (updates && clause.infer == nullptr) {
      throw SqlError("42601",
                     "ON CONFLICT DO UPDATE requires inference specification or constraint name");
    }
    plan_.on_conflict = {clause.infer != nullptr ? find_arbiters(*clause.infer) : UINT64_MAX,
                         updates};
    binder_.names.excluded = true;
    plan_assignments({clause.target_list, clause.n_target_list});
    plan_filter(clause.where_clause);
    binder_.names.excluded = false;
  }

  std::uint64_t find_arbiters(const PgQuery__InferClause& target) {
    handle_only(target.base, {"index_elems", "conname"});
    ColumnList columns;
    for (const Node* node : Nodes(target.index_elems, target.n_index_elems)) {
      handle_only(node->index_elem->base, {"name"});
      const auto column = schema().find_column(node->index_elem->name);
      if (!column) throw SqlError("42703", "column \"{}\" does not exist", node->index_elem->name);
      if (std::ranges::find(columns, *column) == columns.end()) columns.push_back(*column);
    }
    std::uint64_t arbiters = 0;
    for (std::size_t i = 0; i < schema().keys.size(); ++i) {
      const UniqueKey& key = schema().keys[i];
      if (columns.empty() ? key.is_constraint && key.name == target.conname
                          : std::ranges::is_permutation(key.columns, columns)) {
        arbiters |= std::uint64_t{1} << i;
      }
    }
    if (arbiters != 0) return arbiters;
    if (columns.empty())
      throw SqlError("42704", "constraint \"{}\" for table \"{}\" does not exist", target.conname,
                     schema().name);
    late_error_ = SqlError(
        "42P10",
        "there is no unique or exclusion constraint matching the ON CONFLICT specification");
    return 0;
  }

  const Catalog& catalog_;
  Arena& arena_;
  Plan& plan_;
  Binder binder_;
  std::optional<SqlError> late_error_;  // PostgreSQL finds it only after all names and types.
};

}  // namespace

void plan_statement(const Node& statement, const Catalog& catalog, Arena& arena, Plan& plan) {
  QueryPlanner planner(catalog, arena, plan);
  switch (statement.node_case) {
    case PG_QUERY__NODE__NODE_TRANSACTION_STMT:
      plan_transaction_control(*statement.transaction_stmt, plan);
      return;
    case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT:
      plan_set(*statement.variable_set_stmt, plan);
      return;
    case PG_QUERY__NODE__NODE_SELECT_STMT:
      planner.plan_select(*statement.select_stmt);
      break;
    case PG_QUERY__NODE__NODE_INSERT_STMT:
      plan.command = Command::kInsert;
      planner.plan_insert(*statement.insert_stmt);
      break;
    case PG_QUERY__NODE__NODE_UPDATE_STMT:
      plan.command = Command::kUpdate;
      planner.plan_update(*statement.update_stmt);
      break;
    case PG_QUERY__NODE__NODE_DELETE_STMT:
      plan.command = Command::kDelete;
      planner.plan_delete(*statement.delete_stmt);
      break;
    default:
      if (is_definition(statement)) refuse("CREATE during a run; put it in the schema");
      refuse_node(statement);
  }
  planner.finish();
}

}  // namespace idemsim::sql
