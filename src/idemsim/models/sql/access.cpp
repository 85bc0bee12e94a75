// Chooses the index that narrows a statement's rows.
#include <algorithm>
#include <map>

#include "idemsim/models/sql/planner.hpp"

namespace idemsim::sql {
namespace {

// The values that a filter leaves possible for each column that it pins.
using Pinned = std::map<std::size_t, std::vector<Expression>>;

void find_pinned(const Expression& condition, Pinned& pinned) {
  const std::vector<Expression>& arguments = condition.arguments;
  const auto pin_flag = [&](const Expression& flag, bool value) {
    if (flag.op == Op::kColumn)
      pinned[flag.index] = {make_constant(Value::of_boolean(value), Type::kBoolean)};
  };
  switch (condition.op) {
    case Op::kAnd:
      for (const Expression& argument : arguments) find_pinned(argument, pinned);
      break;
    case Op::kNot:
      pin_flag(arguments[0], false);
      break;
    case Op::kEqual:
    case Op::kSame:
      if (arguments[1].op == Op::kColumn && !arguments[0].reads_row)
        pinned[arguments[1].index] = {arguments[0]};
      [[fallthrough]];
    case Op::kIn:
      if (arguments[0].op == Op::kColumn &&
          std::ranges::count(arguments, true, &Expression::reads_row) == 1) {
        pinned[arguments[0].index].assign(arguments.begin() + 1, arguments.end());
      }
      break;
    default:
      pin_flag(condition, true);
  }
}

// Empty unless an index can give the first rows without a look at all the others.
std::vector<IndexOrder> index_order(const Plan& plan) {
  std::vector<IndexOrder> order;
  if (!plan.limit) return order;
  for (const SortKey& key : plan.order) {
    if (key.value.op != Op::kColumn) return {};
    order.push_back({key.value.index, key.direction});
  }
  return order;
}

}  // namespace

Access choose_access(const Plan& plan) {
  Pinned pinned;
  if (plan.filter) find_pinned(*plan.filter, pinned);
  const auto has_one_value = [&](std::size_t column) {
    return pinned.contains(column) && pinned[column].size() == 1;
  };

  // A unique key has its index already.
  const auto& keys = plan.table->schema().keys;
  const auto unique = std::ranges::find_if(
      keys, [&](const UniqueKey& key) { return std::ranges::all_of(key.columns, has_one_value); });
  ColumnList columns;
  std::vector<IndexOrder> order;
  if (unique != keys.end()) {
    columns = unique->columns;
  } else {
    for (const auto& [column, values] : pinned) {
      if (values.size() == 1) columns.push_back(column);
    }
    const auto list =
        std::ranges::find_if(pinned, [](const auto& entry) { return entry.second.size() > 1; });
    if (list != pinned.end()) {
      columns.push_back(list->first);
    } else {
      order = index_order(plan);
    }
  }
  if (columns.empty() && order.empty()) return {};

  Access access{.index = &plan.table->index_on(columns, order)};
  for (const std::size_t column : columns) {
    access.key.push_back(pinned[column][0]);
    access.alternatives.assign(pinned[column].begin() + 1, pinned[column].end());
  }
  return access;
}

}  // namespace idemsim::sql
