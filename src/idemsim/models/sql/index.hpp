// Finds the versions with given values in the key columns: by age or, if the index has an order, in
// that order. Dead versions are dropped as look-ups pass over them, so each is passed only once.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "idemsim/models/sql/schema.hpp"
#include "idemsim/models/sql/version.hpp"

namespace idemsim::sql {

struct Direction {
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const Direction&) const = default;
  [[nodiscard]] std::strong_ordering compare(const Value& left, const Value& right) const {
    if (left.null() != right.null()) {
      return left.null() == nulls_first ? std::strong_ordering::less
                                        : std::strong_ordering::greater;
    }
    return descending ? right <=> left : left <=> right;
  }
};

struct IndexOrder {
  std::size_t column;
  Direction direction;

  bool operator==(const IndexOrder&) const = default;
};

class Index {
 public:
  Index(ColumnList key, std::vector<IndexOrder> order, const Snapshots& snapshots);
  ~Index();

  [[nodiscard]] const ColumnList& key() const { return key_; }
  [[nodiscard]] const std::vector<IndexOrder>& order() const { return order_; }
  [[nodiscard]] bool has_key(const Version& version, std::span<const Value> values) const {
    for (std::size_t i = 0; i < key_.size(); ++i) {
      if (version.cells[key_[i]] != values[i]) return false;
    }
    return true;
  }

  void add(Version& version);
  void clear();

  // Without an order: appends the versions to `found`.
  void find(std::span<const Value> values, std::vector<Version*>& found);
  // With an order: visits the versions for as long as `visit` returns true.
  void walk(std::span<const Value> values, const std::function<bool(Version&)>& visit);

 private:
  struct Entries;

  ColumnList key_;
  std::vector<IndexOrder> order_;
  const Snapshots& snapshots_;
  std::unique_ptr<Entries> entries_;
};

}  // namespace idemsim::sql
