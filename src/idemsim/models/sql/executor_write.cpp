// INSERT, UPDATE and DELETE, one row at a time.
#include <algorithm>

#include "idemsim/models/sql/executor.hpp"
#include "idemsim/models/sql/transactions.hpp"

namespace idemsim::sql {
namespace {

using Phase = RowProgress::Phase;

constexpr Error kRowAffectedTwice{"21000",
                                  "ON CONFLICT DO UPDATE command cannot affect row a second time"};

std::int64_t bytes_in(std::span<const Value> cells) {
  std::size_t bytes = 0;
  for (const Value& cell : cells) bytes += cell.bytes();
  return static_cast<std::int64_t>(bytes);
}

bool same_in(const ColumnList& columns, const Version& left, const Version& right) {
  return std::ranges::all_of(
      columns, [&](std::size_t column) { return left.cells[column] == right.cells[column]; });
}

bool is_arbiter(const Plan& plan, std::size_t key) {
  return (plan.on_conflict->arbiters >> key & 1) != 0;
}

}  // namespace

Step Executor::insert_row() {
  if (row_.phase == Phase::kStart) {
    const std::vector<Expression>& values = plan_.rows[progress_.position];
    Value* cells = allocate_cells(plan_.table->width());
    row_.proposed = cells;
    for (const Expression& value : values) *cells++ = evaluate(value, scope_);
    if (const Error* error = check(row_.proposed)) return fail(error);
    if (plan_.on_conflict) {
      row_.phase = Phase::kFindConflict;
    } else {
      write(row_.proposed, nullptr);
    }
  }
  // A phase that loses a race goes back to looking for a conflict.
  while (true) {
    const Phase phase = row_.phase;
    Step step = Step::kDone;
    if (phase == Phase::kEnterKeys) {
      step = enter_keys();
    } else {
      step = phase == Phase::kLock ? update_conflicting_row() : resolve_conflict();
    }
    if (step != Step::kDone || row_.phase == phase) return step;
  }
}

Step Executor::resolve_conflict() {
  const auto keys = static_cast<std::uint8_t>(plan_.table->schema().keys.size());
  for (; row_.arbiter < keys; ++row_.arbiter) {
    if (!is_arbiter(plan_, row_.arbiter)) continue;
    const KeyConflict conflict = plan_.table->find_conflict(row_.arbiter, row_.proposed, session_);
    if (conflict.version == nullptr) continue;
    if (conflict.undecided != nullptr) {
      wait_for(session_, *conflict.undecided);
      return Step::kWaiting;
    }
    if (plan_.on_conflict->updates) {
      row_.target = conflict.version;
      row_.phase = Phase::kLock;
    } else if (session_.repeatable() && !conflict.version->visible(session_, session_.snapshot)) {
      return fail_to_serialize(Claim::kUpdated);
    }
    return Step::kDone;
  }
  row_.speculative = true;
  write(row_.proposed, nullptr);
  return Step::kDone;
}

Step Executor::update_conflicting_row() {
  Version& target = *row_.target;
  if (target.creator->open_in(session_) && target.position >= session_.first_position)
    return fail(&kRowAffectedTwice);
  const Claim claim = claim_version(shared_, session_, LockMode::kExclusive);
  if (claim == Claim::kWaiting) return Step::kWaiting;
  if (claim != Claim::kFree) {
    row_ = {.phase = Phase::kFindConflict, .proposed = row_.proposed};
    return session_.repeatable() ? fail_to_serialize(claim) : Step::kDone;
  }
  lock_version(shared_, session_, target, LockMode::kExclusive);
  if (session_.repeatable() && !target.visible(session_, session_.snapshot))
    return fail_to_serialize(Claim::kUpdated);
  scope_.excluded = row_.proposed;
  if (!matches(target.cells)) return Step::kDone;
  const Value* cells = assign(target.cells);
  if (const Error* error = check(cells)) return fail(error);
  write(cells, &target);
  return Step::kDone;
}

Step Executor::change_row() {
  const bool updates = plan_.command == Command::kUpdate;
  const auto propose = [&] {
    if (!updates) return true;
    row_.proposed = assign(row_.target->cells);
    error_ = check(row_.proposed);
    return error_ == nullptr;
  };
  if (row_.phase == Phase::kStart) {
    row_.target = session_.candidates[progress_.position];
    if (!matches(row_.target->cells)) return Step::kDone;
    if (!propose()) return Step::kFailed;
    assign_id(shared_, *session_.transaction);
    row_.phase = Phase::kLock;
  }
  if (row_.phase == Phase::kLock) {
    const Claim claim = claim_row(shared_, session_, LockMode::kExclusive);
    if (claim == Claim::kWaiting) return Step::kWaiting;
    if (claim != Claim::kFree)
      return session_.repeatable() ? fail_to_serialize(claim) : Step::kDone;
    if (row_.moved) {
      // PostgreSQL's EvalPlanQual: the newest version stays locked even if it no longer matches.
      lock_version(shared_, session_, *row_.target, LockMode::kExclusive);
      if (!matches(row_.target->cells)) return Step::kDone;
      if (!propose()) return Step::kFailed;
    }
    if (!updates) {
      remove(*row_.target);
      progress_.changed = true;
      emit(row_.target->cells);
      return Step::kDone;
    }
    write(row_.proposed, row_.target);
  }
  return enter_keys();
}

const Value* Executor::assign(const Value* old) {
  const std::span<Value> cells(allocate_cells(plan_.table->width()), plan_.table->width());
  std::copy_n(old, cells.size(), cells.begin());
  scope_.row = old;
  for (const auto& [column, value] : plan_.assignments) cells[column] = evaluate(value, scope_);
  return cells.data();
}

[[gnu::always_inline]] inline const Error* Executor::check(const Value* cells) {
  const Schema& schema = plan_.table->schema();
  for (std::size_t i = 0; i < plan_.table->width(); ++i) {
    if (cells[i].null() && schema.columns[i].null_error != nullptr)
      return schema.columns[i].null_error;
  }
  scope_.row = cells;
  for (const Check& constraint : schema.checks) {
    if (is_false(evaluate(constraint.condition, scope_))) return constraint.error;
  }
  return nullptr;
}

[[gnu::always_inline]] inline void Executor::write(const Value* cells, Version* replaced) {
  assign_id(shared_, *session_.transaction);
  row_.written = &plan_.table->add(cells, *session_.transaction, replaced, *shared_.arena);
  row_.target = replaced;
  row_.phase = Phase::kEnterKeys;
  if (replaced == nullptr) return;
  remove(*replaced);
  replaced->successor = row_.written;
}

void Executor::remove(Version& version) {
  version.deleter = session_.transaction;
  version.successor = nullptr;
  session_.transaction->bytes_added -= bytes_in({version.cells, plan_.table->width()});
}

[[gnu::always_inline]] inline Step Executor::enter_keys() {
  Table& table = *plan_.table;
  Version& version = *row_.written;
  const Version* replaced = row_.target;
  const std::vector<UniqueKey>& keys = table.schema().keys;

  for (; version.keys_entered < keys.size(); table.enter_next_key(version)) {
    const std::size_t key = version.keys_entered;
    if (replaced != nullptr && same_in(keys[key].columns, version, *replaced)) continue;
    const KeyConflict conflict = table.find_conflict(key, version.cells, session_);
    if (conflict.version == nullptr) continue;
    // A part of its own, like PostgreSQL's speculative token, lets the insert be undone alone, and
    // has others wait only until it is decided.
    if (row_.speculative && version.creator == session_.transaction) {
      version.creator = &begin_part(shared_, session_, session_.transaction);
    }
    if (row_.speculative && is_arbiter(plan_, key)) {
      row_.overtaken = true;
      continue;
    }
    if (conflict.undecided == nullptr) return fail(keys[key].error);

    wait_for(session_, *conflict.undecided);
    return Step::kWaiting;
  }
  if (version.creator != session_.transaction) {
    settle_speculation();
    if (row_.phase != Phase::kEnterKeys) return Step::kDone;
  }
  const std::span<const Value> cells(version.cells, table.width());
  session_.transaction->bytes_added += bytes_in(cells);
  progress_.changed |=
      replaced == nullptr || !std::equal(cells.begin(), cells.end(), replaced->cells);
  emit(version.cells);
  return Step::kDone;
}

void Executor::settle_speculation() {
  row_.written->creator->commit = kAborted;
  if (row_.overtaken) {
    row_ = {.phase = Phase::kFindConflict, .proposed = row_.proposed};
  } else {
    row_.written->creator = session_.transaction;
  }
}

}  // namespace idemsim::sql
