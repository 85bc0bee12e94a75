#include "idemsim/models/sql/table.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace idemsim::sql {
namespace {

constexpr std::size_t kScanMax = 4;

const char* lock_text(const Version& version) {
  if (version.creator->in_progress()) return "uncommitted";
  if (version.being_deleted()) return "delete uncommitted";
  for (const RowLock* lock = version.locks; lock != nullptr; lock = lock->next) {
    if (lock->holder->in_progress()) return "locked";
  }
  return "";
}

}  // namespace

Table::Table(Schema schema, const Snapshots& snapshots)
    : schema_(std::move(schema)), width_(schema_.columns.size()), snapshots_(snapshots) {
  for (const UniqueKey& key : schema_.keys)
    keys_.push_back({&index_on(key.columns), key.columns[0]});
}

bool Table::add_key(UniqueKey key, const Session& session) {
  keys_.push_back({&index_on(key.columns), key.columns[0]});
  schema_.keys.push_back(std::move(key));
  const std::span<Version* const> present = scan();
  for (Version* version : std::vector(present.begin(), present.end())) {
    if (find_conflict(keys_.size() - 1, version->cells, session).version != nullptr) return false;
    enter_next_key(*version);
  }
  return true;
}

Index& Table::index_on(const ColumnList& key, const std::vector<IndexOrder>& order) {
  for (const auto& index : indexes_) {
    if (index->key() == key && index->order() == order) return *index;
  }
  return *indexes_.emplace_back(std::make_unique<Index>(key, order, snapshots_));
}

void Table::keep_as_initial() {
  for (const Version* version : scan()) initial_.push_back(version->cells);
  for (KeyState& key : keys_) key.highest_initial = key.highest;
}

void Table::reset(Arena& arena, Transaction& creator) {
  drop_indexes();
  versions_.clear();
  positions_ = rows_ = 0;
  for (KeyState& key : keys_) key.highest = key.highest_initial;
  for (const Value* cells : initial_) {
    add(cells, creator, nullptr, arena).keys_entered = static_cast<std::uint8_t>(keys_.size());
  }
}

void Table::drop_indexes() {
  for (Index* index : built_) index->clear();
  built_.clear();
}

std::span<Version* const> Table::scan() {
  std::erase_if(versions_, [&](const Version* version) { return snapshots_.dead(*version); });
  return versions_;
}

bool Table::use(Index& index) {
  if (std::ranges::find(built_, &index) != built_.end()) return true;
  if (versions_.size() <= kScanMax) return false;
  for (Version* version : scan()) index.add(*version);
  built_.push_back(&index);
  return true;
}

KeyConflict Table::search_key(std::size_t key, const Value* cells, const Session& session) {
  Index& index = *keys_[key].index;
  key_values_.clear();
  for (const std::size_t column : index.key()) {
    if (cells[column].null()) return {};
    key_values_.push_back(cells[column]);
  }
  found_.clear();
  const bool indexed = use(index);
  if (indexed) index.find(key_values_, found_);
  for (Version* version : indexed ? found_ : scan()) {
    if (version->keys_entered <= key || version->deleted() || !index.has_key(*version, key_values_))
      continue;
    if (version->creator->in_progress() && version->creator->owner != &session)
      return {version, version->creator};
    if (!version->being_deleted()) return {version};
    if (version->deleter->owner != &session) return {version, version->deleter};
  }
  return {};
}

void Table::dump(std::vector<StateEntry>& entries) const {
  std::vector<const Version*> newest;
  for (const Version* version : versions_) {
    const bool replaced = version->being_deleted() && version->successor != nullptr;
    if (!version->creator->aborted() && !version->deleted() && !replaced) newest.push_back(version);
  }
  std::ranges::sort(newest, {}, &Version::row);
  for (const Version* version : newest) {
    entries.push_back({.name = fmt::format("{} #{}", schema_.name, version->row),
                       .value = row_to_text(schema_.column_names, version->cells),
                       .lock = lock_text(*version)});
  }
}

}  // namespace idemsim::sql
