// What a key holds. Only Keyspace changes these, so that it can report and undo every change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/models/redis/name_table.hpp"

namespace idemsim::redis {

enum class Kind : std::uint8_t { kNone, kString, kHash, kList, kSet, kSortedSet };

// A hash's field, a set's member or a list's item.
struct Member {
  Name name;
  std::string_view text;       // In a hash or a list.
  double score = 0;            // In a sorted set.
  Member* previous = nullptr;  // Null while the member is absent.
  Member* next = nullptr;
};

// Every kind of aggregate is a ring of members with an index by name. A hash and a set are in order
// of insertion, and a sorted set is in order of score.
struct Collection {
  struct Iterator {
    Member* at;
    Member& operator*() const { return *at; }
    void operator++() { at = at->next; }
    bool operator==(const Iterator&) const = default;
  };

  explicit Collection(Arena& arena) : index(arena, 4) { ring.previous = ring.next = &ring; }

  [[nodiscard]] Iterator begin() const { return {ring.next}; }
  [[nodiscard]] Iterator end() { return {&ring}; }
  // Walks from the nearer end.
  [[nodiscard]] Member& at(std::size_t position) const {
    const bool forward = position < size / 2;
    Member* member = forward ? ring.next : ring.previous;
    for (std::size_t steps = forward ? position : size - 1 - position; steps > 0; --steps) {
      member = forward ? member->next : member->previous;
    }
    return *member;
  }
  [[nodiscard]] Member* find(std::string_view name) const {
    Member* member = index.find(name);
    return member != nullptr && member->previous != nullptr ? member : nullptr;
  }

  Member ring;  // Stands before the first member and after the last.
  NameTable<Member> index;
  std::size_t size = 0;
  std::size_t bytes = 0;
};

// Times are in milliseconds since 1970, as commands give them.
inline constexpr std::int64_t kNoExpiry = INT64_MAX;

struct Value {
  Kind kind = Kind::kNone;
  std::int64_t expires = kNoExpiry;
  std::string_view text;
  Collection* members = nullptr;
};

struct Entry {
  [[nodiscard]] bool exists() const { return value.kind != Kind::kNone; }

  Name name;
  Value value;
  std::uint32_t version = 0;  // Counts changes, for WATCH.
  bool touched = false;       // By the current command.
};

}  // namespace idemsim::redis
