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

  // Both throw SqlError for bad data. The inlining hints below take a quarter off an INSERT.
  Step start(std::span<const Value> parameters);
  Step resume();
  // After kFailed.
  [[nodiscard]] const Error* error() const { return error_; }

 private:
  bool matches(const Value* cells) {
    scope_.row = cells;
    return !plan_.filter || is_true(evaluate(*plan_.filter, scope_));
  }
  [[gnu::always_inline]] void emit(const Value* cells) {
    scope_.row = cells;
    Value* output = add_output_row();
    for (const Expression& expression : plan_.outputs) *output++ = evaluate(expression, scope_);
  }
  // The caller fills these.
  Value* allocate_cells(std::size_t count) {
    return static_cast<Value*>(shared_.arena->allocate(sizeof(Value) * count));
  }
  [[gnu::always_inline]] Value* add_output_row() {
    const std::size_t width = plan_.output_names.size();
    if (progress_.rows++ == 0) {
      progress_.rows_reserved = 1;
      return progress_.cells = allocate_cells(width);
    }
    if (progress_.rows > progress_.rows_reserved) grow_output();
    return progress_.cells + (progress_.rows - 1) * width;
  }

  // executor.cpp
  [[gnu::noinline]] void convert_parameters(std::span<const Value> parameters);
  [[gnu::noinline]] void grow_output();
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
