// From a parse tree to a plan, or to a change of the catalog. Each of these throws SqlError for
// what PostgreSQL rejects, and Unsupported for what only the model does. Text goes into `arena`.
#pragma once

#include "idemsim/models/sql/catalog.hpp"
#include "idemsim/models/sql/parse_tree.hpp"
#include "idemsim/models/sql/plan.hpp"

namespace idemsim::sql {

void plan_statement(const Node& statement, const Catalog& catalog, Arena& arena, Plan& plan);
void plan_transaction_control(const PgQuery__TransactionStmt& statement, Plan& plan);
void plan_set(const PgQuery__VariableSetStmt& statement, Plan& plan);
// Picks the index for a plan whose table, filter and order are known.
Access choose_access(const Plan& plan);

bool is_definition(const Node& statement);
void define(const Node& statement, const Session& session, Catalog& catalog, Arena& arena);

}  // namespace idemsim::sql
