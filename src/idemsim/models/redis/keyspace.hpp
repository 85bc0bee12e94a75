// The keys of one run: lookup, expiry, reports of changes, and the undo log behind a failover.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/store.hpp"
#include "idemsim/models/redis/value.hpp"

namespace idemsim::redis {

class Keyspace {
 public:
  explicit Keyspace(Arena& arena) : arena_(arena) {}

  void reset(Listener& listener, Options options);

  [[nodiscard]] std::int64_t now() const { return now_; }
  void set_clock(std::int64_t now) {
    if (now < now_) [[unlikely]] {
      expire_everything_due();
    }
    now_ = now;
    if (!deadlines_.empty() && deadlines_.front().at < now) expire_deadlines();
  }
  [[nodiscard]] std::optional<std::int64_t> next_deadline();

  // Null if the key is absent.
  [[gnu::always_inline]] Entry* find(std::string_view key) {
    Entry* entry = table_->find(key);
    return entry != nullptr && is_live(*entry) ? entry : nullptr;
  }
  // The key's entry, whether it exists or not.
  [[gnu::always_inline]] Entry& slot(std::string_view key) {
    Entry& entry = table_->find_or_add(arena_, key);
    is_live(entry);
    return entry;
  }
  // Expires the key if its time has passed.
  [[gnu::always_inline]] bool is_live(Entry& entry) {
    if (entry.value.expires < now_) [[unlikely]] {
      expire(entry);
    }
    return entry.exists();
  }
  // Every key that the run has named in a write, in order of first use.
  [[nodiscard]] std::span<Entry* const> entries() const { return table_->nodes(); }

  [[gnu::always_inline]] void assign(Entry& entry, const Value& value) {
    if (tracking_) track(entry, value.expires);
    wrote_ = true;
    ++entry.version;
    entry.value = value;
  }
  void erase(Entry& entry) { assign(entry, {}); }
  void set_expiry(Entry& entry, std::int64_t expires);

  // The member of that name, present or not.
  Member& member(Entry& entry, std::string_view name);
  // Adds the member after another, or moves it there.
  void place(Entry& entry, Member& member, Member& after, std::string_view text, double score = 0);
  // Sets a member's text, and adds it at the end if it is absent. Tells whether it was absent.
  bool put(Entry& entry, std::string_view name, std::string_view text);
  // Removing the last member removes the key.
  void remove(Entry& entry, Member& member);

  // Reports what the command changed, and tells whether it was a write.
  bool finish_command() {
    if (!wrote_) return false;
    wrote_ = false;
    if (tracking_) finish_write();
    return true;
  }

  void evict(std::string_view key);
  // Reports nothing, and counts as a change of every key for WATCH.
  void keep_writes(std::size_t count);

 private:
  struct Deadline {
    std::int64_t at;
    Entry* entry;
    bool operator<(const Deadline& other) const;
  };
  struct Touched {
    Entry* entry;
    bool existed;
  };
  // Restores a key's value or, if `member` is set, that member's place, text and score.
  struct Undo {
    Entry* entry;
    Value value;
    Member* member = nullptr;
    Member* after = nullptr;
    double score = 0;
  };

  void track(Entry& entry, std::int64_t new_expiry);
  void note_touched(Entry& entry);
  void note_deadline(Entry& entry, std::int64_t expires);
  void change_member(Entry& entry, Member& member, Member* after, std::string_view text,
                     double score);
  void finish_write();
  void drop(Entry& entry, Change change);
  void expire(Entry& entry) { drop(entry, Change::kExpired); }
  void expire_deadlines();
  void expire_everything_due();

  Arena& arena_;
  std::optional<NameTable<Entry>> table_;
  std::int64_t now_ = INT64_MIN;
  bool wrote_ = false;

  // With either option, keys expire on time and not on their next use.
  bool tracking_ = false;
  Options options_;
  Listener* listener_ = nullptr;
  std::vector<Deadline> deadlines_;  // A heap, which may hold times that no longer apply.
  std::vector<Touched> touched_;
  std::vector<Undo> undo_;
  std::vector<std::size_t> write_ends_;  // The size of undo_ after each write.
};

}  // namespace idemsim::redis
