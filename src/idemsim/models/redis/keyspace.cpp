#include "idemsim/models/redis/keyspace.hpp"

#include <algorithm>

#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

// A null `after` leaves the member absent.
void relink(Collection& members, Member& member, Member* after, std::string_view text,
            double score) {
  if (member.previous != nullptr) {
    member.previous->next = member.next;
    member.next->previous = member.previous;
    --members.size;
    members.bytes -= member.name.text.size() + member.text.size();
  }
  member.text = text;
  member.score = score;
  member.previous = after;
  if (after == nullptr) return;
  member.next = std::exchange(after->next, &member);
  member.next->previous = &member;
  ++members.size;
  members.bytes += member.name.text.size() + text.size();
}

}  // namespace

// Reversed, so that the heap has the earliest on top.
bool Keyspace::Deadline::operator<(const Deadline& other) const {
  return at != other.at ? at > other.at : entry->name.text > other.entry->name.text;
}

void Keyspace::reset(Listener& listener, Options options) {
  table_.emplace(arena_, 64);
  now_ = INT64_MIN;
  wrote_ = false;
  tracking_ = options.watch || options.undo;
  options_ = options;
  listener_ = &listener;
  deadlines_.clear();
  touched_.clear();
  undo_.clear();
  write_ends_.clear();
}

void Keyspace::set_expiry(Entry& entry, std::int64_t expires) {
  Value value = entry.value;
  value.expires = expires;
  assign(entry, value);
}

Member& Keyspace::member(Entry& entry, std::string_view name) {
  return entry.value.members->index.find_or_add(arena_, name);
}

void Keyspace::place(Entry& entry, Member& member, Member& after, std::string_view text,
                     double score) {
  change_member(entry, member, &after == &member ? member.previous : &after, text, score);
}

bool Keyspace::put(Entry& entry, std::string_view name, std::string_view text) {
  Member& named = member(entry, name);
  const bool absent = named.previous == nullptr;
  place(entry, named, absent ? *entry.value.members->ring.previous : named, text);
  return absent;
}

void Keyspace::remove(Entry& entry, Member& member) {
  change_member(entry, member, nullptr, member.text, member.score);
  if (entry.value.members->size == 0) erase(entry);
}

void Keyspace::change_member(Entry& entry, Member& member, Member* after, std::string_view text,
                             double score) {
  Collection* members = entry.value.members;
  note_touched(entry);
  if (options_.undo) {
    undo_.push_back({&entry,
                     {.text = member.text, .members = members},
                     &member,
                     member.previous,
                     member.score});
  }
  wrote_ = true;
  ++entry.version;
  relink(*members, member, after, text, score);
}

void Keyspace::track(Entry& entry, std::int64_t new_expiry) {
  note_touched(entry);
  note_deadline(entry, new_expiry);
  if (options_.undo) undo_.push_back({&entry, entry.value});
}

void Keyspace::note_touched(Entry& entry) {
  if (options_.watch && !std::exchange(entry.touched, true)) {
    touched_.push_back({&entry, entry.exists()});
  }
}

void Keyspace::note_deadline(Entry& entry, std::int64_t expires) {
  if (expires == kNoExpiry || expires == entry.value.expires) return;
  deadlines_.push_back({expires, &entry});
  std::push_heap(deadlines_.begin(), deadlines_.end());
}

void Keyspace::finish_write() {
  if (options_.undo) write_ends_.push_back(undo_.size());
  if (touched_.size() > 1) {
    std::ranges::sort(touched_, {}, [](const Touched& key) { return key.entry->name.text; });
  }
  for (const auto [entry, existed] : touched_) {
    entry->touched = false;
    if (entry->exists()) {
      listener_->key_changed(entry->name.text, existed ? Change::kUpdated : Change::kCreated);
    } else if (existed) {
      listener_->key_changed(entry->name.text, Change::kDeleted);
    }
  }
  touched_.clear();
}

// No command asked for this, so it is not a write. A replica hears of it all the same.
void Keyspace::drop(Entry& entry, Change change) {
  if (options_.undo) undo_.push_back({&entry, entry.value});
  ++entry.version;
  entry.value = {};
  if (options_.watch) listener_->key_changed(entry.name.text, change);
}

void Keyspace::evict(std::string_view key) {
  if (Entry* entry = find(key)) drop(*entry, Change::kDeleted);
}

std::optional<std::int64_t> Keyspace::next_deadline() {
  while (!deadlines_.empty()) {
    const Deadline& first = deadlines_.front();
    if (first.at == first.entry->value.expires) return first.at;
    std::pop_heap(deadlines_.begin(), deadlines_.end());
    deadlines_.pop_back();
  }
  return std::nullopt;
}

void Keyspace::expire_deadlines() {
  while (next_deadline().value_or(kNoExpiry) < now_) expire(*deadlines_.front().entry);
}

// Redis removes expired keys in the background, so a clock that jumps back revives none.
void Keyspace::expire_everything_due() {
  if (tracking_) return;
  for (Entry* entry : entries()) is_live(*entry);
}

void Keyspace::keep_writes(std::size_t count) {
  invariant(options_.undo, "a failover has the undo log");
  invariant(count <= write_ends_.size(), "a failover keeps only writes that happened");
  write_ends_.resize(count);
  for (const std::size_t kept = count == 0 ? 0 : write_ends_.back(); undo_.size() > kept;
       undo_.pop_back()) {
    const Undo& undo = undo_.back();
    if (undo.member != nullptr) {
      relink(*undo.value.members, *undo.member, undo.after, undo.value.text, undo.score);
    } else {
      note_deadline(*undo.entry, undo.value.expires);
      undo.entry->value = undo.value;
    }
  }
  for (Entry* entry : entries()) ++entry->version;
  // A key that comes back after its time was never visible, so its expiry is not news.
  const bool watch = std::exchange(options_.watch, false);
  expire_deadlines();
  options_.watch = watch;
}

}  // namespace idemsim::redis
