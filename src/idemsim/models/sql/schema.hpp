// What CREATE TABLE and CREATE INDEX define. Names view the memory of the set-up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "idemsim/models/sql/expression.hpp"
#include "idemsim/models/sql/result.hpp"

namespace idemsim::sql {

using ColumnList = std::vector<std::size_t>;

struct Column {
  ColumnType type;
  Expression default_value;
  const Error* null_error = nullptr;  // Set for NOT NULL.
  bool generated_always = false;
};

struct Check {
  std::string_view name;
  Expression condition;
  const Error* error = nullptr;
};

struct UniqueKey {
  std::string_view name;
  ColumnList columns;
  bool is_constraint = true;  // ON CONFLICT ON CONSTRAINT cannot name a bare index.
  const Error* error = nullptr;
};

struct Schema {
  std::string_view name;
  std::vector<std::string_view> column_names;
  std::vector<Column> columns;
  // Each in the order in which PostgreSQL tests them.
  std::vector<Check> checks;
  std::vector<UniqueKey> keys;

  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view column) const {
    const auto found = std::ranges::find(column_names, column);
    if (found == column_names.end()) return std::nullopt;
    return static_cast<std::size_t>(found - column_names.begin());
  }
};

}  // namespace idemsim::sql
