// One libpq connection, and the server process at its other end.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <libpq-fe.h>
#include <sys/types.h>

#include "idemsim/models/sql/result.hpp"
#include "idemsim/sim/arena.hpp"

namespace idemsim::live {

// The notice with which a trigger reports that a row has changed.
inline constexpr std::string_view kRowChangedSqlstate = "IDM01";

class Backend {
 public:
  explicit Backend(const std::string& connection_string);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  // Returns once the process has gone, and with it its locks.
  ~Backend();

  [[nodiscard]] pid_t process() const { return process_; }
  [[nodiscard]] sql::TransactionState state() const;

  // For what cannot block. Gives the last result of `script`, and throws InputError on an error.
  sql::Result ask(const std::string& script, Arena& arena,
                  std::span<const sql::Value> parameters = {});
  // Ends any transaction, and undoes SET and what libpq took from PGTZ or PGDATESTYLE.
  void start_afresh();
  [[nodiscard]] std::string quote(std::string_view identifier) const;

  void send(const std::string& statement, std::span<const sql::Value> parameters);
  // Reads what has arrived. True once the statement, or the connection, has ended.
  bool answered();
  sql::Result take_answer(Arena& arena);
  [[nodiscard]] bool closed() const;
  // The server has sent an error that no statement asked for, or has hung up.
  bool ending() { return answered() || !sqlstate_.empty(); }

  // Polls `ready`, at once when the server sends something. Throws after a minute.
  void wait_until(const std::function<bool()>& ready) const;
  // The process is waiting for something, or has gone.
  [[nodiscard]] bool asleep() const;
  void freeze();
  void thaw();

 private:
  struct Free {
    void operator()(PGconn* connection) const { PQfinish(connection); }
    void operator()(PGresult* result) const { PQclear(result); }
  };

  static void receive_notice(void* self, const PGresult* notice);
  void note_error(const PGresult& error);
  [[nodiscard]] char process_state() const;
  [[nodiscard]] bool gone() const;

  std::unique_ptr<PGconn, Free> connection_;
  pid_t process_ = 0;
  bool frozen_ = false;
  bool sent_ = false;
  bool changed_ = false;
  std::unique_ptr<PGresult, Free> answer_;
  std::string sqlstate_;
  std::string message_;
};

}  // namespace idemsim::live
