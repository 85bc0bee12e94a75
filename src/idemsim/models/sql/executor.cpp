#include "idemsim/models/sql/executor.hpp"

#include <algorithm>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

constexpr Error kConcurrentUpdate{"40001", "could not serialize access due to concurrent update"};
constexpr Error kConcurrentDelete{"40001", "could not serialize access due to concurrent delete"};

}  // namespace

Step Executor::start(std::span<const Value> parameters) {
  bind_parameters(parameters);
  for (const Expression* expression : plan_.folded) fold(*expression, scope_);
  if (plan_.command == Command::kInsert) {
    session_.first_position = plan_.table->next_position();
  } else {
    read_limits();
    find_candidates();
  }
  return resume();
}

Step Executor::resume() {
  if (plan_.command == Command::kSelect) return select();
  const bool inserts = plan_.command == Command::kInsert;
  const std::size_t end = inserts ? plan_.rows.size() : session_.candidates.size();
  while (progress_.position < end) {
    const Step step = inserts ? insert_row() : change_row();
    if (step != Step::kDone) return step;
    ++progress_.position;
    row_ = {};
  }
  return Step::kDone;
}

void Executor::bind_parameters(std::span<const Value> parameters) {
  scope_.parameters = parameters.data();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (has_type(parameters[i], plan_.parameters[i])) continue;
    if (scope_.parameters == parameters.data()) {
      session_.parameters.assign(parameters.begin(), parameters.end());
      scope_.parameters = session_.parameters.data();
    }
    session_.parameters[i] = read_as(parameters[i], plan_.parameters[i], *shared_.arena);
  }
}

bool Executor::matches(const Value* cells) {
  scope_.row = cells;
  return !plan_.filter || is_true(evaluate(*plan_.filter, scope_));
}

void Executor::emit(const Value* cells) {
  scope_.row = cells;
  Value* output = add_output_row();
  for (const Expression& expression : plan_.outputs) *output++ = evaluate(expression, scope_);
}

Value* Executor::add_output_row() {
  const std::size_t width = plan_.output_names.size();
  if (progress_.rows == progress_.rows_reserved) {
    progress_.rows_reserved = std::max(1U, 2 * progress_.rows);
    Value* cells = shared_.arena->make_array<Value>(progress_.rows_reserved * width).data();
    std::copy_n(progress_.cells, progress_.rows * width, cells);
    progress_.cells = cells;
  }
  return progress_.cells + progress_.rows++ * width;
}

Step Executor::fail(const Error* error) {
  error_ = error;
  return Step::kFailed;
}

Step Executor::fail_to_serialize(Claim claim) {
  return fail(claim == Claim::kDeleted ? &kConcurrentDelete : &kConcurrentUpdate);
}

}  // namespace idemsim::sql
