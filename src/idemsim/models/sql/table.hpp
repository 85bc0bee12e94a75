// The versions of one table's rows. Indexes only make look-ups quick, so a small table has none:
// each is built when a statement first needs it, whether or not the schema declares it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "idemsim/models/sql/index.hpp"
#include "idemsim/models/sql/schema.hpp"
#include "idemsim/models/sql/version.hpp"
#include "idemsim/sim/state_entry.hpp"

namespace idemsim::sql {

// What stands in the way of a unique key's value.
struct KeyConflict {
  Version* version = nullptr;
  Transaction* undecided = nullptr;  // Whose end will tell, if it is not yet certain.
};

class Table {
 public:
  static constexpr std::size_t kKeysMax = 64;

  Table(Schema schema, const Snapshots& snapshots);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  // False if the committed rows have duplicates.
  bool add_key(UniqueKey key, const Session& session);
  Index& index_on(const ColumnList& key, const std::vector<IndexOrder>& order = {});

  // Makes the present rows those that every run starts from.
  void keep_as_initial();
  void reset(Arena& arena, Transaction& creator);

  // `replaced` is the version that an UPDATE replaces.
  Version& add(const Value* cells, Transaction& creator, const Version* replaced, Arena& arena) {
    Version& version =
        arena.make<Version>(Version{.cells = cells,
                                    .creator = &creator,
                                    .position = positions_++,
                                    .row = replaced != nullptr ? replaced->row : ++rows_});
    versions_.push_back(&version);
    for (Index* index : built_) index->add(version);
    return version;
  }
  [[nodiscard]] std::uint32_t next_position() const { return positions_; }

  // Every version that someone may still see, oldest first.
  std::span<Version* const> scan();
  // Builds the index if need be. False if a scan is as quick.
  bool use(Index& index);

  KeyConflict find_conflict(std::size_t key, const Value* cells, const Session& session) {
    return above_all(keys_[key], cells) ? KeyConflict() : search_key(key, cells, session);
  }
  void enter_next_key(Version& version) {
    KeyState& key = keys_[version.keys_entered++];
    if (above_all(key, version.cells)) key.highest = version.cells[key.first_column].integer();
  }

  void dump(std::vector<StateEntry>& entries) const;

 private:
  struct KeyState {
    Index* index;
    std::size_t first_column;
    // Of the integers ever entered in that column. Serial ids pass it, and need no search.
    std::int64_t highest = INT64_MIN;
    std::int64_t highest_initial = INT64_MIN;
  };

  static bool above_all(const KeyState& key, const Value* cells) {
    const Value& first = cells[key.first_column];
    return first.type() == Value::Type::kInteger && first.integer() > key.highest;
  }
  KeyConflict search_key(std::size_t key, const Value* cells, const Session& session);
  void drop_indexes();

  Schema schema_;
  std::size_t width_;
  const Snapshots& snapshots_;
  std::vector<KeyState> keys_;
  std::vector<std::unique_ptr<Index>> indexes_;
  std::vector<Index*> built_;
  std::vector<Version*> versions_;
  std::vector<const Value*> initial_;
  std::uint32_t positions_ = 0;
  std::uint32_t rows_ = 0;
  std::vector<Value> key_values_;
  std::vector<Version*> found_;
};

}  // namespace idemsim::sql
