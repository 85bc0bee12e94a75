// PostgreSQL as an endpoint. It records each statement of the business code against its operation
// when that statement commits. The database behind it is the model or a real server.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "idemsim/models/sql/database.hpp"
#include "idemsim/models/sql_client.hpp"
#include "idemsim/sim/engine.hpp"

namespace idemsim {

class SqlNode final : public Endpoint {
 public:
  SqlNode(Engine& engine, std::unique_ptr<sql::Database> database);

  sql::Database& database() { return *database_; }
  const sql::Statement& prepare(std::string_view text) { return database_->prepare(text); }
  // Rolls back what is open. It follows the connection's last call, as on any ordered stream.
  void send_close(Endpoint& client, SqlConnection& connection);

  [[nodiscard]] std::uint64_t commits() const { return commits_; }
  Signal& committed() { return committed_; }

  void begin_run() override;
  void receive(Message& message) override;
  void connection_lost(Call& call) override;
  Time next_deadline() override;
  void on_deadline() override;

  // Outside the simulation, with no faults: for properties of the final state.
  sql::Result ask(std::string_view statement);

 private:
  class Close;

  void execute(SqlCall& call);
  void complete(SqlCall& call);
  void keep_ledger(SqlCall& call);
  void commit_effects(SqlCall* newest, const SqlCall& cause);
  void end_transaction(SqlConnection& connection, bool committed);
  void close(SqlConnection& connection);
  void catch_up();
  [[nodiscard]] WallTime clock() const { return engine().clock(*this); }

  std::unique_ptr<sql::Database> database_;
  std::vector<SqlCall*> blocked_;
  std::uint64_t commits_ = 0;
  Signal committed_;
  StateTracker state_;
};

}  // namespace idemsim
