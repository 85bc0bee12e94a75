// The tables and sequences of a database.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "idemsim/models/sql/table.hpp"

namespace idemsim::sql {

struct Catalog {
  std::vector<std::unique_ptr<Table>> tables;
  std::vector<std::int64_t> sequences;           // The last value of each. They never roll back.
  std::vector<std::string_view> relation_names;  // Tables, indexes and sequences share them.
  Snapshots snapshots;

  // Throws SqlError if there is none.
  [[nodiscard]] Table& table(std::string_view name) const;
};

}  // namespace idemsim::sql
