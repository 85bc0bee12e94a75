// Runs CREATE TABLE and CREATE INDEX.
#include <algorithm>
#include <string>
#include <utility>

#include "idemsim/models/sql/binder.hpp"
#include "idemsim/models/sql/planner.hpp"
#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

constexpr std::size_t kColumnsMax = 1600;
constexpr std::size_t kNameBytesMax = 63;

using NameList = std::vector<std::string_view>;

bool is_taken(const NameList& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// PostgreSQL's name for what the user has not named: "payments_order_id_key", then "..._key1".
std::string choose_name(const Schema& table, const ColumnList& columns, std::string_view label,
                        const NameList& taken) {
  for (int number = 0;; ++number) {
    std::string first(table.name);
    std::string second;
    for (const std::size_t column : columns) second.append("_").append(table.column_names[column]);
    const std::string last = fmt::format("_{}{}", label, number > 0 ? std::to_string(number) : "");
    while (first.size() + second.size() + last.size() > kNameBytesMax) {
      (first.size() >= second.size() ? first : second).pop_back();
    }
    if (!is_taken(taken, first.append(second).append(last))) return first;
  }
}

std::string_view claim_name(std::string_view name, Catalog& catalog, Arena& arena) {
  if (is_taken(catalog.relation_names, name))
    throw SqlError("42P07", "relation \"{}\" already exists", name);
  return catalog.relation_names.emplace_back(arena.copy(name));
}

UniqueKey make_key(std::string_view name, ColumnList columns, const Schema& table, Arena& arena) {
  if (table.keys.size() == Table::kKeysMax)
    refuse("more than {} unique keys on a table", Table::kKeysMax);
  return {.name = name,
          .columns = std::move(columns),
          .error = SqlError("23505", "duplicate key value violates unique constraint \"{}\"", name)
                       .store(arena)};
}

Type serial_type(const PgQuery__TypeName& type) {
  if (type.n_names != 1) return Type::kUnknown;
  const std::string_view name = string_in(*type.names[0]);
  if (name == "smallserial" || name == "serial2") return Type::kInt2;
  if (name == "serial" || name == "serial4") return Type::kInt4;
  return name == "bigserial" || name == "serial8" ? Type::kInt8 : Type::kUnknown;
}

class TableDefinition {
 public:
  TableDefinition(Catalog& catalog, Arena& arena) : catalog_(catalog), arena_(arena) {}

  Schema read(const PgQuery__CreateStmt& create) {
    schema_.name = claim_name(table_name(*create.relation), catalog_, arena_);
    for (const Node* node : Nodes(create.table_elts, create.n_table_elts)) {
      if (node->node_case == PG_QUERY__NODE__NODE_COLUMN_DEF) {
        add_column(*node->column_def);
      } else if (node->node_case == PG_QUERY__NODE__NODE_CONSTRAINT) {
        later_.push_back({node->constraint, {}});
      } else {
        refuse_node(*node);
      }
    }
    const auto is_primary = [](const Pending& pending) {
      return pending.constraint->contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
    };
    if (std::ranges::count_if(later_, is_primary) > 1) {
      throw SqlError("42P16", "multiple primary keys for table \"{}\" are not allowed",
                     schema_.name);
    }
    // PostgreSQL makes the primary key's index first.
    const auto primary = std::ranges::find_if(later_, is_primary);
    if (primary != later_.end()) std::rotate(later_.begin(), primary, primary + 1);
    for (const Pending& pending : later_) add_constraint(*pending.constraint, pending.columns);
    std::ranges::sort(schema_.checks, {}, &Check::name);
    return std::move(schema_);
  }

 private:
  // A constraint that may name columns defined after it.
  struct Pending {
    const PgQuery__Constraint* constraint;
    ColumnList columns;
  };

  void add_column(const PgQuery__ColumnDef& definition) {
    handle_only(definition.base, {"colname", "type_name", "is_local", "constraints"});
    const std::string_view name = definition.colname;
    if (schema_.find_column(name) || is_system_column(name))
      throw SqlError("42701", "column \"{}\" specified more than once", name);
    if (schema_.columns.size() == kColumnsMax)
      throw SqlError("54011", "tables can have at most {} columns", kColumnsMax);
    const std::size_t index = schema_.columns.size();
    schema_.column_names.push_back(arena_.copy(name));
    const Type serial = serial_type(*definition.type_name);
    const ColumnType type =
        serial != Type::kUnknown ? ColumnType{serial} : read_type(*definition.type_name);
    schema_.columns.push_back({.type = type, .default_value = make_constant({}, type.type)});

    int defaults = 0;
    bool nullable = false;
    if (serial != Type::kUnknown) {
      handle_only(definition.type_name->base, {"names", "typemod"});
      add_sequence(index);
      ++defaults;
    }
    for (const Node* node : Nodes(definition.constraints, definition.n_constraints)) {
      const PgQuery__Constraint& constraint = *node->constraint;
      switch (constraint.contype) {
        case PG_QUERY__CONSTR_TYPE__CONSTR_NULL:
          nullable = true;
          break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_NOTNULL:
          forbid_null(index);
          break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_DEFAULT:
          add_default(index, *constraint.raw_expr);
          ++defaults;
          break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_IDENTITY:
          add_identity(index, constraint);
          ++defaults;
          break;
        default:
          later_.push_back({&constraint, {index}});
      }
    }
    if (defaults > 1)
      throw SqlError("42601", "multiple default values specified for column \"{}\"", name);
    if (nullable && schema_.columns[index].null_error != nullptr) {
      throw SqlError("42601", "conflicting NULL/NOT NULL declarations for column \"{}\"", name);
    }
  }

  void forbid_null(std::size_t column) {
    schema_.columns[column].null_error =
        SqlError("23502",
                 "null value in column \"{}\" of relation \"{}\" violates not-null constraint",
                 schema_.column_names[column], schema_.name)
            .store(arena_);
  }

  void add_default(std::size_t index, const Node& node) {
    Binder binder(arena_);
    Column& column = schema_.columns[index];
    column.default_value =
        binder.assign(binder.bind(node), column.type, schema_.column_names[index]);
    forbid_parameters(binder);
  }

  void add_identity(std::size_t column, const PgQuery__Constraint& constraint) {
    if (constraint.n_options > 0) refuse("sequence options");
    if (!is_integer(schema_.columns[column].type.type)) {
      throw SqlError("22023", "identity column type must be smallint, integer, or bigint");
    }
    schema_.columns[column].generated_always = std::string_view(constraint.generated_when) == "a";
    add_sequence(column);
  }

  void add_sequence(std::size_t index) {
    Column& column = schema_.columns[index];
    column.default_value = make_leaf(Op::kNextValue, column.type.type, catalog_.sequences.size());
    column.default_value.value = Value::of_text(claim_name(
        choose_name(schema_, {index}, "seq", catalog_.relation_names), catalog_, arena_));
    catalog_.sequences.push_back(0);
    forbid_null(index);
  }

  void add_constraint(const PgQuery__Constraint& constraint, const ColumnList& columns) {
    switch (constraint.contype) {
      case PG_QUERY__CONSTR_TYPE__CONSTR_CHECK:
        add_check(constraint);
        break;
      case PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY:
      case PG_QUERY__CONSTR_TYPE__CONSTR_UNIQUE:
        add_key(constraint, columns);
        break;
      case PG_QUERY__CONSTR_TYPE__CONSTR_FOREIGN:
        refuse("foreign keys");
      default:
        refuse("{} constraints", enum_name(pg_query__constr_type__descriptor, constraint.contype));
    }
  }

  void add_check(const PgQuery__Constraint& constraint) {
    handle_only(constraint.base, {"contype", "conname", "raw_expr", "initially_valid"});
    Binder binder(arena_);
    binder.names = {.table = &schema_, .alias = schema_.name};
    Expression condition = binder.bind_condition(*constraint.raw_expr, "CHECK");
    forbid_parameters(binder);
    if (binder.columns_read.size() > 1) binder.columns_read.clear();
    const std::string_view name =
        arena_.copy(is_set(constraint.conname)
                        ? constraint.conname
                        : choose_name(schema_, binder.columns_read, "check", check_names_));
    if (is_taken(check_names_, name))
      throw SqlError("42710", "check constraint \"{}\" already exists", name);
    check_names_.push_back(name);
    const SqlError error("23514", "new row for relation \"{}\" violates check constraint \"{}\"",
                         schema_.name, name);
    schema_.checks.push_back({name, std::move(condition), error.store(arena_)});
  }

  void add_key(const PgQuery__Constraint& constraint, ColumnList columns) {
    handle_only(constraint.base, {"contype", "conname", "keys"});
    for (const Node* node : Nodes(constraint.keys, constraint.n_keys)) {
      const std::string_view name = string_in(*node);
      const auto column = schema_.find_column(name);
      if (!column) throw SqlError("42703", "column \"{}\" named in key does not exist", name);
      if (std::ranges::count(columns, *column) > 0)
        throw SqlError("42701", "column \"{}\" appears twice in a key", name);
      columns.push_back(*column);
    }
    const bool primary = constraint.contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
    if (primary) {
      for (const std::size_t column : columns) forbid_null(column);
    }
    if (std::ranges::count(schema_.keys, columns, &UniqueKey::columns) > 0) {
      if (is_set(constraint.conname)) refuse("a named key that repeats another");
      return;
    }
    const std::string name = is_set(constraint.conname)
                                 ? constraint.conname
                                 : choose_name(schema_, primary ? ColumnList() : columns,
                                               primary ? "pkey" : "key", catalog_.relation_names);
    schema_.keys.push_back(
        make_key(claim_name(name, catalog_, arena_), std::move(columns), schema_, arena_));
  }

  static void forbid_parameters(const Binder& binder) {
    if (!binder.parameter_types().empty()) throw SqlError("42P02", "there is no parameter $1");
  }

  Catalog& catalog_;
  Arena& arena_;
  Schema schema_;
  std::vector<Pending> later_;
  NameList check_names_;
};

void create_table(const PgQuery__CreateStmt& create, Catalog& catalog, Arena& arena) {
  handle_only(create.base, {"relation", "table_elts", "if_not_exists"});
  if (create.if_not_exists != 0 && is_taken(catalog.relation_names, table_name(*create.relation)))
    return;
  catalog.tables.push_back(
      std::make_unique<Table>(TableDefinition(catalog, arena).read(create), catalog.snapshots));
}

void create_index(const PgQuery__IndexStmt& create, const Session& session, Catalog& catalog,
                  Arena& arena) {
  handle_only(create.base, {"idxname", "relation", "access_method", "index_params", "unique",
                            "if_not_exists", "where_clause"});
  if (std::string_view(create.access_method) != "btree") refuse("{} indexes", create.access_method);
  Table& table = catalog.table(table_name(*create.relation));
  const Schema& schema = table.schema();
  if (create.where_clause != nullptr) {
    if (create.unique != 0) refuse("partial unique indexes");
    Binder binder(arena);
    binder.names = {.table = &schema, .alias = schema.name};
    binder.bind_condition(*create.where_clause, "WHERE");
  }
  ColumnList columns;
  for (const Node* node : Nodes(create.index_params, create.n_index_params)) {
    if (node->index_elem->expr != nullptr) refuse("indexes on expressions");
    handle_only(node->index_elem->base, {"name", "ordering", "nulls_ordering"});
    const auto column = schema.find_column(node->index_elem->name);
    if (!column) throw SqlError("42703", "column \"{}\" does not exist", node->index_elem->name);
    if (std::ranges::count(columns, *column) == 0) columns.push_back(*column);
  }
  if (create.if_not_exists != 0 && is_taken(catalog.relation_names, create.idxname)) return;
  const std::string_view name = claim_name(
      is_set(create.idxname) ? create.idxname
                             : choose_name(schema, columns, "idx", catalog.relation_names),
      catalog, arena);
  // An index that is not unique changes no answer.
  if (create.unique == 0) return;
  UniqueKey key = make_key(name, std::move(columns), schema, arena);
  key.is_constraint = false;
  if (!table.add_key(std::move(key), session))
    throw SqlError("23505", "could not create unique index \"{}\"", name);
}

}  // namespace

bool is_definition(const Node& statement) {
  return statement.node_case == PG_QUERY__NODE__NODE_CREATE_STMT ||
         statement.node_case == PG_QUERY__NODE__NODE_INDEX_STMT;
}

void define(const Node& statement, const Session& session, Catalog& catalog, Arena& arena) {
  if (statement.node_case == PG_QUERY__NODE__NODE_CREATE_STMT) {
    create_table(*statement.create_stmt, catalog, arena);
  } else {
    create_index(*statement.index_stmt, session, catalog, arena);
  }
}

}  // namespace idemsim::sql
