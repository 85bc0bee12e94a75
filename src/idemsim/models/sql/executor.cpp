#include "idemsim/models/sql/executor.hpp"

#include <algorithm>
#include <memory>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

constexpr Error kConcurrentUpdate{"40001", "could not serialize access due to concurrent update"};
constexpr Error kConcurrentDelete{"40001", "could not serialize access due to concurrent delete"};

}  // namespace

Step Executor::start(std::span<const Value> parameters) {
  scope_.parameters = parameters.data();
  if (!std::equal(parameters.begin(), parameters.end(), plan_.parameters.begin(), has_type))
    convert_parameters(parameters);
  for (const Expression* expression : plan_.folded) fold(*expression, scope_);
  if (plan_.command == Command::kInsert) {
    session_.first_position = plan_.table->next_position();
  } else {
    read_limits();
    find_candidates();
  }
  const Step step = resume();
  if (step == Step::kWaiting) convert_parameters(parameters);  // To keep them.
  return step;
}

Step Executor::resume() {
  if (plan_.command == Command::kSelect) return select();
  const bool inserts = plan_.command == Command::kInsert;
  const std::size_t end = inserts ? plan_.rows.size() : session_.candidates.size();
  while (progress_.position < end) {
    const Step step = inserts ? insert_row() : change_row();
    if (step != Step::kDone) return step;
    progress_.next_row();
  }
  return Step::kDone;
}

void Executor::convert_parameters(std::span<const Value> parameters) {
  session_.parameters.resize(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Type type = plan_.parameters[i];
    session_.parameters[i] = has_type(parameters[i], type)
                                 ? parameters[i]
                                 : read_as(parameters[i], type, *shared_.arena);
  }
  scope_.parameters = session_.parameters.data();
}

void Executor::grow_output() {
  const std::size_t width = plan_.output_names.size();
  progress_.rows_reserved *= 2;
  Value* cells = allocate_cells(progress_.rows_reserved * width);
  std::uninitialized_copy_n(progress_.cells, (progress_.rows - 1) * width, cells);
  progress_.cells = cells;
}

Step Executor::fail(const Error* error) {
  error_ = error;
  return Step::kFailed;
}

Step Executor::fail_to_serialize(Claim claim) {
  return fail(claim == Claim::kDeleted ? &kConcurrentDelete : &kConcurrentUpdate);
}

}  // namespace idemsim::sql
