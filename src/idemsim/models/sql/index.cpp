#include "idemsim/models/sql/index.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

namespace idemsim::sql {

struct Index::Entries {
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  struct Link {
    Version* version;
    std::uint32_t older;
  };

  // By key, then order, then age. A bare key sorts with all the versions that have it.
  struct Before {
    using is_transparent = void;

    bool operator()(const Version* left, const Version* right) const {
      for (const std::size_t column : index->key_) {
        const auto order = left->cells[column] <=> right->cells[column];
        if (std::is_neq(order)) return std::is_lt(order);
      }
      for (const auto& [column, direction] : index->order_) {
        const auto order = direction.compare(left->cells[column], right->cells[column]);
        if (std::is_neq(order)) return std::is_lt(order);
      }
      return left->position < right->position;
    }
    bool operator()(const Version* version, std::span<const Value> values) const {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const auto order = version->cells[index->key_[i]] <=> values[i];
        if (std::is_neq(order)) return std::is_lt(order);
      }
      return false;
    }

    const Index* index;
  };

  explicit Entries(const Index& index) : sorted(Before{&index}) {}

  boost::unordered_flat_map<std::uint64_t, std::uint32_t> newest;  // By the key's hash.
  std::vector<Link> links;
  std::set<Version*, Before> sorted;
};

Index::Index(ColumnList key, std::vector<IndexOrder> order, const Snapshots& snapshots)
    : key_(std::move(key)),
      order_(std::move(order)),
      snapshots_(snapshots),
      entries_(std::make_unique<Entries>(*this)) {}

Index::~Index() = default;

void Index::add(Version& version) {
  if (!order_.empty()) {
    entries_->sorted.insert(entries_->sorted.end(), &version);
    return;
  }
  std::uint64_t hash = 0;
  for (const std::size_t column : key_) hash = mix(hash, version.cells[column].hash());
  std::uint32_t& newest = entries_->newest.try_emplace(hash, Entries::kEnd).first->second;
  entries_->links.push_back({&version, newest});
  newest = static_cast<std::uint32_t>(entries_->links.size() - 1);
}

void Index::clear() {
  entries_->newest.clear();
  entries_->links.clear();
  entries_->sorted.clear();
}

void Index::find(std::span<const Value> values, std::vector<Version*>& found) {
  std::uint64_t hash = 0;
  for (const Value& value : values) hash = mix(hash, value.hash());
  const auto chain = entries_->newest.find(hash);
  if (chain == entries_->newest.end()) return;
  const auto first = static_cast<std::ptrdiff_t>(found.size());
  for (std::uint32_t* next = &chain->second; *next != Entries::kEnd;) {
    Entries::Link& link = entries_->links[*next];
    if (snapshots_.dead(*link.version)) {
      *next = link.older;
      continue;
    }
    if (has_key(*link.version, values)) found.push_back(link.version);
    next = &link.older;
  }
  std::reverse(found.begin() + first, found.end());
}

void Index::walk(std::span<const Value> values, const std::function<bool(Version&)>& visit) {
  auto& sorted = entries_->sorted;
  for (auto next = sorted.lower_bound(values); next != sorted.end() && has_key(**next, values);) {
    if (snapshots_.dead(**next)) {
      next = sorted.erase(next);
    } else if (!visit(**next++)) {
      return;
    }
  }
}

}  // namespace idemsim::sql
