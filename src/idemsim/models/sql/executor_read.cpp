// Finding rows, and SELECT.
#include <algorithm>

#include "idemsim/models/sql/executor.hpp"
#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {

void Executor::read_limits() {
  const auto read = [&](const std::optional<Expression>& clause, std::int64_t absent) {
    const Value count = clause ? evaluate(*clause, scope_) : Value();
    return count.null() ? absent : count.integer();
  };
  session_.rows_to_skip = read(plan_.offset, 0);
  if (session_.rows_to_skip < 0) throw SqlError("2201X", "OFFSET must not be negative");
  session_.rows_max = read(plan_.limit, INT64_MAX);
  if (session_.rows_max < 0) throw SqlError("2201W", "LIMIT must not be negative");
}

// Collects the versions that the snapshot sees, by age as a sequential scan would, or sorted.
void Executor::find_candidates() {
  std::vector<Version*>& candidates = session_.candidates;
  candidates.clear();
  if (plan_.table == nullptr || session_.rows_max == 0) return;
  if (!find_in_index()) {
    const std::span<Version* const> all = plan_.table->scan();
    candidates.assign(all.begin(), all.end());
  } else if (!plan_.access.index->order().empty()) {
    return;
  }
  std::erase_if(candidates, [&](const Version* version) {
    return !version->visible(session_, session_.snapshot);
  });
  if (!plan_.order.empty()) sort_candidates();
}

bool Executor::find_in_index() {
  const Access& access = plan_.access;
  if (access.index == nullptr || !plan_.table->use(*access.index)) return false;
  const std::size_t width = access.key.size();
  const std::span<Value> values(allocate_cells(width + access.alternatives.size()),
                                width + access.alternatives.size());
  try {
    Value* next = values.data();
    for (const Expression& part : access.key) *next++ = evaluate(part, scope_);
    for (const Expression& alternative : access.alternatives)
      *next++ = evaluate(alternative, scope_);
  } catch (const SqlError&) {
    return false;  // The filter may never get as far as that condition.
  }
  const std::span<Value> key = values.first(width);
  if (!access.index->order().empty()) {
    walk_index(key);
    return true;
  }
  std::vector<Version*>& candidates = session_.candidates;
  access.index->find(key, candidates);
  if (access.alternatives.empty()) return true;
  for (const Value& alternative : values.subspan(width)) {
    key.back() = alternative;
    access.index->find(key, candidates);
  }
  std::ranges::sort(candidates, {}, &Version::position);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  return true;
}

// Stops once the limit is sure to be met. After a wait any row may have changed, so nothing is.
void Executor::walk_index(std::span<const Value> key) {
  auto wanted = static_cast<std::uint64_t>(session_.rows_to_skip) +
                static_cast<std::uint64_t>(session_.rows_max);
  plan_.access.index->walk(key, [this, &wanted](Version& version) {
    if (!version.visible(session_, session_.snapshot) || !matches(version.cells)) return true;
    session_.candidates.push_back(&version);
    if (!plan_.lock || conflicting_holder(version, session_, *plan_.lock) == nullptr)
      return --wanted > 0;
    if (plan_.wait_policy == WaitPolicy::kWait) wanted = UINT64_MAX;
    return true;
  });
}

void Executor::sort_candidates() {
  std::vector<Version*>& candidates = session_.candidates;
  std::erase_if(candidates, [&](const Version* version) { return !matches(version->cells); });
  const auto key_of = [&](const SortKey& key, const Version* version) {
    scope_.row = version->cells;
    return evaluate(key.value, scope_);
  };
  // Any error comes now, whichever rows the sort goes on to compare.
  for (const Version* version : candidates) {
    for (const SortKey& key : plan_.order) key_of(key, version);
  }
  std::ranges::sort(candidates, [&](const Version* left, const Version* right) {
    for (const SortKey& key : plan_.order) {
      const Value first = key_of(key, left);
      const auto order = key.direction.compare(first, key_of(key, right));
      if (std::is_neq(order)) return std::is_lt(order);
    }
    return left->position < right->position;
  });
}

Step Executor::select() {
  if (plan_.advisory_lock) return take_advisory_lock();
  if (session_.rows_max == 0) return Step::kDone;
  if (!plan_.aggregates.empty()) {
    const Value* totals = aggregate();
    if (session_.rows_to_skip == 0) emit(totals);
  } else if (plan_.table == nullptr) {
    if (matches(nullptr) && session_.rows_to_skip == 0) emit(nullptr);
  } else {
    while (progress_.position < session_.candidates.size() && progress_.rows < session_.rows_max) {
      const Step step = select_row();
      if (step != Step::kDone) return step;
      progress_.next_row();
    }
  }
  return Step::kDone;
}

Step Executor::select_row() {
  if (row_.phase == RowProgress::Phase::kStart) {
    row_.target = session_.candidates[progress_.position];
    if (!matches(row_.target->cells)) return Step::kDone;
    row_.phase = RowProgress::Phase::kLock;
  }
  if (plan_.lock) {
    const Claim claim = claim_row(shared_, session_, *plan_.lock);
    if (claim == Claim::kWaiting) return Step::kWaiting;
    if (claim == Claim::kBusy) {
      if (plan_.wait_policy == WaitPolicy::kSkip) return Step::kDone;
      return fail(SqlError("55P03", "could not obtain lock on row in relation \"{}\"",
                           plan_.table->schema().name)
                      .store(*shared_.arena));
    }
    if (claim != Claim::kFree)
      return session_.repeatable() ? fail_to_serialize(Claim::kUpdated) : Step::kDone;
    lock_version(shared_, session_, *row_.target, *plan_.lock);
    if (row_.moved && !matches(row_.target->cells)) return Step::kDone;
  }
  if (session_.rows_to_skip > 0) {
    --session_.rows_to_skip;
  } else {
    emit(row_.target->cells);
  }
  return Step::kDone;
}

const Value* Executor::aggregate() {
  using Kind = Aggregate::Kind;
  const std::span<Value> totals = shared_.arena->make_array<Value>(plan_.aggregates.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (plan_.aggregates[i].kind == Kind::kCount) totals[i] = Value::of_integer(0);
  }
  const auto add_row = [&](const Value* cells) {
    if (!matches(cells)) return;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const auto& [kind, type, operand] = plan_.aggregates[i];
      const Value value = evaluate(operand, scope_);
      Value& total = totals[i];
      if (value.null()) continue;
      if (kind == Kind::kCount) {
        total = Value::of_integer(total.integer() + 1);
      } else if (kind == Kind::kSum && !total.null()) {
        total = arithmetic(Op::kAdd, type, total, value);
      } else if (total.null() || (kind == Kind::kMin ? value < total : value > total)) {
        total = value;
      }
    }
  };
  if (plan_.table == nullptr) add_row(nullptr);
  for (const Version* version : session_.candidates) add_row(version->cells);
  return totals.data();
}

Step Executor::take_advisory_lock() {
  const AdvisoryLock& lock = *plan_.advisory_lock;
  bool granted = true;
  if (row_.phase == RowProgress::Phase::kStart) {
    row_.phase = RowProgress::Phase::kLock;
    const Value first = evaluate(lock.key.front(), scope_);
    const Value last = evaluate(lock.key.back(), scope_);
    if (first.null() || last.null()) {
      *add_output_row() = Value();
      return Step::kDone;
    }
    LockName name{.kind = LockName::Kind::kAdvisory, .key = first.integer()};
    if (lock.key.size() == 2) {
      name = {.kind = LockName::Kind::kAdvisoryPair,
              .key = first.integer() << 32 | static_cast<std::uint32_t>(last.integer())};
    }
    granted = shared_.locks.request(name, LockMode::kExclusive, *session_.transaction, lock.waits);

    if (!granted && lock.waits) return Step::kWaiting;
  }
  *add_output_row() = lock.waits ? Value::of_text("") : Value::of_boolean(granted);
  return Step::kDone;
}

}  // namespace idemsim::sql
