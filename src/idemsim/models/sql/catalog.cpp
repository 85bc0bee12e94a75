#include "idemsim/models/sql/catalog.hpp"

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {

Table& Catalog::table(std::string_view name) const {
  for (const auto& table : tables) {
    if (table->schema().name == name) return *table;
  }
  throw SqlError("42P01", "relation \"{}\" does not exist", name);
}

}  // namespace idemsim::sql
