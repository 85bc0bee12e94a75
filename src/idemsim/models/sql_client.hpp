// Real PostgreSQL text, as a strategy sends it, over its server's bounded pool of connections.
//
//   auto tx = co_await ctx.sql.begin();
//   co_await tx.exec("INSERT INTO dedupe (key) VALUES ($1)", key);
//   co_await tx.commit();
//
// A parameter is text, an integer, a bool, a Duration, a WallTime, a sql::Value or nullptr. An
// error fails the call with Failure::Kind::kRejected, and its SQLSTATE as the code.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "idemsim/models/sql/database.hpp"
#include "idemsim/sim/awaiters.hpp"

namespace idemsim {

class Server;
class SqlCall;
struct Cluster;

inline constexpr std::string_view kUniqueViolation = "23505";
inline constexpr std::string_view kLockNotAvailable = "55P03";

// A syntax error or an unknown name, which no retry can mend.
constexpr bool is_mistake(std::string_view sqlstate) { return sqlstate.starts_with("42"); }

struct SqlResult : sql::Result {
  std::string_view effect_id;  // For a statement that is an effect with an id: "pay_1".
};

// It lives in the arena, and has one call in flight.
struct SqlConnection {
  // The client's side.
  SqlCall* last_call = nullptr;
  bool pooled = false;  // It holds one of the pool's permits.
  bool over = false;

  // The database's side.
  bool connected = false;
  bool closed = false;
  bool has_settings = false;  // A SET outside a transaction keeps the session open.
  bool has_changes = false;
  sql::SessionId session{};
  RecordIndex span = kNoRecord;
  SqlCall* uncommitted = nullptr;  // Effects and savepoints, the newest first.
};

class SqlCall final : public Call {
 public:
  SqlCall(const sql::Statement& text, std::span<const sql::Value> values)
      : statement(&text), parameters(values) {}

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::uint64_t signature() const override { return statement->hash; }
  [[nodiscard]] std::uint64_t result_hash() const override;

  bool arrived = false;
  bool close_after = false;
  bool released = false;  // Of a savepoint.
  // Set if the statement is an effect.
  OperationId operation = OperationId::kNone;
  std::uint32_t effect = 0;
  const sql::Statement* statement;
  std::span<const sql::Value> parameters;
  SqlConnection* connection = nullptr;
  SqlCall* earlier = nullptr;
  SqlResult result;
};

class SqlClient;

class [[nodiscard]] SqlAwaiter : public CallAwaiter<SqlAwaiter, SqlCall> {
 public:
  SqlAwaiter(SqlClient& client, SqlCall& call) : CallAwaiter(call), client_(&client) {}
  SqlAwaiter(SqlAwaiter&& other) noexcept : CallAwaiter(*other.call_), client_(other.client_) {}
  SqlAwaiter& operator=(SqlAwaiter&&) = delete;
  // It runs however the wait ends, so this is where the connection is returned or dropped.
  ~SqlAwaiter() {
    if (started_) finish();
  }

  void start(Fiber& fiber);
  const SqlResult& await_resume() {
    finish();
    return call_->result;
  }

 protected:
  [[nodiscard]] SqlClient& client() const { return *client_; }
  [[nodiscard]] SqlConnection& connection() const { return *call_->connection; }

 private:
  void finish();

  SqlClient* client_;
  bool started_ = false;
};

// Rolls back when it goes out of scope uncommitted.
class Transaction {
 public:
  Transaction(SqlClient& client, SqlConnection& connection)
      : client_(&client), connection_(&connection) {}
  Transaction(Transaction&& other) noexcept
      : client_(other.client_), connection_(std::exchange(other.connection_, nullptr)) {}
  Transaction& operator=(Transaction&&) = delete;
  ~Transaction();

  template <class... Parameters>
  SqlAwaiter exec(std::string_view statement, const Parameters&... parameters);
  // As in PostgreSQL, committing an aborted transaction rolls it back, with no error.
  SqlAwaiter commit() { return exec("COMMIT"); }
  SqlAwaiter rollback() { return exec("ROLLBACK"); }

  SqlAwaiter send(SqlCall& call);

 private:
  SqlClient* client_;
  SqlConnection* connection_;
};

class [[nodiscard]] BeginAwaiter : public SqlAwaiter {
 public:
  using SqlAwaiter::SqlAwaiter;

  Transaction await_resume() {
    SqlAwaiter::await_resume();
    return {client(), connection()};
  }
};

enum class Isolation : std::uint8_t { kReadCommitted, kRepeatableRead };

class SqlClient {
 public:
  SqlClient(Cluster& cluster, Server& server) : cluster_(cluster), server_(server) {}

  // Commits alone.
  template <class... Parameters>
  SqlAwaiter exec(std::string_view statement, const Parameters&... parameters) {
    return send(make_call(statement, parameters...));
  }
  BeginAwaiter begin(Isolation isolation = Isolation::kReadCommitted);

  // A poller's sleep. After `interval` it sleeps on until something has been committed since its
  // last wake, which spares the run the polls that would find nothing.
  Task<> idle(Duration interval);

  template <class... Parameters>
  SqlCall& make_call(std::string_view statement, const Parameters&... parameters) {
    Arena& memory = arena();
    auto* list =
        static_cast<sql::Value*>(memory.allocate(sizeof(sql::Value) * sizeof...(parameters)));
    sql::Value* next = list;
    (new (next++) sql::Value(keep(memory, parameters)), ...);
    return make_call_with(statement, {list, next});
  }
  // The values must live until the run ends.
  SqlCall& make_call_with(std::string_view statement, std::span<const sql::Value> parameters);
  SqlAwaiter send(SqlCall& call) { return {*this, call}; }
  [[nodiscard]] Arena& arena() const;

  // The task has ended.
  void close() {
    if (own_ != nullptr) drop(*own_);
  }

 private:
  friend class SqlAwaiter;
  friend class Transaction;

  template <class T>
  static sql::Value keep(Arena& memory, const T& value) {
    if constexpr (std::is_same_v<T, sql::Value>) {
      return value;
    } else if constexpr (std::is_null_pointer_v<T>) {
      return {};
    } else if constexpr (std::is_same_v<T, bool>) {
      return sql::Value::of_boolean(value);
    } else if constexpr (std::integral<T>) {
      return sql::Value::of_integer(static_cast<std::int64_t>(value));
    } else if constexpr (std::is_convertible_v<T, Duration>) {
      return sql::Value::of_interval(value);
    } else if constexpr (std::is_convertible_v<T, WallTime>) {
      return sql::Value::of_timestamp(value);
    } else {
      return sql::Value::of_text(memory.copy(value));
    }
  }

  void release(SqlConnection& connection);
  void drop(SqlConnection& connection);

  Cluster& cluster_;
  Server& server_;
  // For statements outside a Transaction.
  SqlConnection* own_ = nullptr;
  std::uint64_t commits_seen_ = 0;
};

template <class... Parameters>
SqlAwaiter Transaction::exec(std::string_view statement, const Parameters&... parameters) {
  return send(client_->make_call(statement, parameters...));
}

}  // namespace idemsim
