// A real PostgreSQL behind the model's interface, on virtual time.
//
//   PrivatePostgres server(PostgresDatabase::server_options());
//   const auto database = make_postgres_database(server, arena);
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "idemsim/live/process/private_servers.hpp"
#include "idemsim/models/sql/database.hpp"

namespace idemsim::live {

// It refuses the SQL that the model refuses. Its dump() shows committed rows only.
class PostgresDatabase : public sql::Database {
 public:
  static PostgresOptions server_options();

  // The committed rows of each table, as the server counts them.
  virtual std::map<std::string, std::size_t> count_rows() = 0;
};

// Empties the server, which must outlive the database and serve no other meanwhile.
std::unique_ptr<PostgresDatabase> make_postgres_database(PrivatePostgres& server, Arena& arena);

}  // namespace idemsim::live
