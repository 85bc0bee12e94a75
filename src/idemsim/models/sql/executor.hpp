// Runs SELECT, INSERT, UPDATE and DELETE. All progress is kept in the session, so a statement that
// has to wait simply returns, and carries on from there when it is run again.
#pragma once

#include <cstdint>
#include <span>

#include "idemsim/models/sql/row_locks.hpp"
#include "idemsim/models/sql/session.hpp"

namespace idemsim::sql {

enum class Step : std::uint8_t { kDone, kWaiting, kFailed };

class Executor {
 public:
  Executor(Shared& shared, Session& session)
      : shared_(shared),
        session_(session),
        progress_(session.progress),
        row_(progress_.row),
        plan_(*progress_.plan),
        scope_(session.scope) {}

  // Both throw SqlError for bad data.
  Step start(std::span<const Value> parameters);
  Step resume();
  // After kFailed.
  [[nodiscard]] const Error* error() const { return error_; }

 private:
  // executor.cpp
  void bind_parameters(std::span<const Value> parameters);
  bool matches(const Value* cells);
  void emit(const Value* cells);
  Value* add_output_row();
  Step fail(const Error* error);
  Step fail_to_serialize(Claim claim);

  // executor_read.cpp
  void find_candidates();
  bool find_in_index();
  void walk_index(std::span<const Value> key);
  void sort_candidates();
  void read_limits();
  Step select();
  Step select_row();
  const Value* aggregate();
  Step take_advisory_lock();

  // executor_write.cpp
  Step insert_row();
  Step resolve_conflict();
  Step update_conflicting_row();
  Step change_row();
  const Value* assign(const Value* old);
  const Error* check(const Value* cells);
  void write(const Value* cells, Version* replaced);
  void remove(Version& version);
  Step enter_keys();
  void settle_speculation();

  Shared& shared_;
  Session& session_;
  Progress& progress_;
  RowProgress& row_;
  const Plan& plan_;
  Scope& scope_;
  const Error* error_ = nullptr;
};

}  // namespace idemsim::sql
