// The model and the real PostgreSQL, side by side.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "idemsim/live/sql/postgres_database.hpp"
#include "sql/sessions.hpp"

namespace idemsim::sql {

inline std::unique_ptr<live::PostgresDatabase> make_real(Arena& arena) {
  static live::PrivatePostgres server(live::PostgresDatabase::server_options());
  return live::make_postgres_database(server, arena);
}

// All that a caller can see of a result, but for the wording of mistakes in the statement itself.
inline std::string in_full(const Result& result) {
  const bool mistake = result.error != nullptr && result.error->sqlstate.starts_with("42");
  std::string text = mistake ? Sessions::briefly(result) : to_text(result);
  for (const std::string_view column : result.columns) text += fmt::format(" <{}>", column);
  return fmt::format("{} (command {}, {} rows, state {}{})", text, static_cast<int>(result.command),
                     result.rows, static_cast<int>(result.state),
                     result.changed ? ", changed" : "");
}

struct Twins {
  explicit Twins(std::string_view schema) {
    model->set_up(schema, {});
    real->set_up(schema, {});
  }

  Arena model_arena;
  Arena real_arena;
  std::unique_ptr<Database> model = make_model(model_arena);
  std::unique_ptr<live::PostgresDatabase> real = make_real(real_arena);
};

inline int number_from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

}  // namespace idemsim::sql
