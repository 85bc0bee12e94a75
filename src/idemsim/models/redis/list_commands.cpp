#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

Member& end_item(const Entry& entry, bool left) {
  Member& ring = entry.value.members->ring;
  return left ? *ring.next : *ring.previous;
}

void push_item(const Call& call, Entry& entry, bool left, std::string_view text) {
  Member& after = left ? entry.value.members->ring : end_item(entry, false);
  call.keys().place(entry, call.server.arena.make<Member>(), after, text);
}

Reply pop_item(const Call& call, Entry& entry, bool left) {
  Member& item = end_item(entry, left);
  call.keys().remove(entry, item);
  return bulk(item.text);
}

// Null if the index is out of range.
Member* item_at(const Collection& list, std::int64_t index) {
  const auto size = static_cast<std::int64_t>(list.size);
  if (index < -size || index >= size) return nullptr;
  return &list.at(static_cast<std::size_t>(index < 0 ? index + size : index));
}

template <bool Left, bool OnlyIfPresent>
Reply push(const Call& call) {
  if (OnlyIfPresent && call.members(Kind::kList) == nullptr) return integer(0);
  Entry& entry = call.find_or_create(call[1], Kind::kList);
  for (const std::string_view text : call.arguments.subspan(2)) push_item(call, entry, Left, text);
  return integer(entry.value.members->size);
}

template <bool Left>
Reply pop(const Call& call) {
  if (call.size() > 3) call.fail_arity();
  const bool counted = call.size() == 3;
  const std::size_t count = counted ? to_count(call[2]) : 1;
  Entry* entry = call.find(call[1], Kind::kList);
  if (entry == nullptr) return counted ? kNilArray : kNil;
  if (!counted) return pop_item(call, *entry, Left);
  const std::span<Reply> items = call.items(std::min(count, entry->value.members->size));
  for (Reply& item : items) item = pop_item(call, *entry, Left);
  return array(items);
}

Reply move_item(const Call& call, bool from_left, bool to_left) {
  Entry* from = call.find(call[1], Kind::kList);
  if (from == nullptr) return kNil;
  // Pushing first keeps a list of one item, and its TTL, when it is its own destination.
  Member& item = end_item(*from, from_left);
  push_item(call, call.find_or_create(call[2], Kind::kList), to_left, item.text);
  call.keys().remove(*from, item);
  return bulk(item.text);
}

bool means_left(std::string_view word) {
  if (!is_keyword(word, "left") && !is_keyword(word, "right")) fail(kSyntaxError);
  return is_keyword(word, "left");
}

Reply lmove(const Call& call) { return move_item(call, means_left(call[3]), means_left(call[4])); }
Reply rpoplpush(const Call& call) { return move_item(call, false, true); }

Reply lindex(const Call& call) {
  const Collection* list = call.members(Kind::kList);
  const Member* item = list != nullptr ? item_at(*list, to_integer(call[2])) : nullptr;
  return item != nullptr ? bulk(item->text) : kNil;
}

Reply lset(const Call& call) {
  Entry* entry = call.find(call[1], Kind::kList);
  if (entry == nullptr) fail("ERR no such key");
  Member* item = item_at(*entry->value.members, to_integer(call[2]));
  if (item == nullptr) fail("ERR index out of range");
  call.keys().place(*entry, *item, *item, call[3]);
  return kOk;
}

Reply lrange(const Call& call) {
  const std::int64_t start = to_integer(call[2]);
  const std::int64_t stop = to_integer(call[3]);
  const Collection* list = call.members(Kind::kList);
  if (list == nullptr) return array({});
  const Slice slice(start, stop, list->size);
  const std::span<Reply> items = call.items(slice.last - slice.first);
  const Member* member = &list->at(slice.first);
  for (Reply& item : items) item = bulk(std::exchange(member, member->next)->text);
  return array(items);
}

Reply ltrim(const Call& call) {
  const std::int64_t start = to_integer(call[2]);
  const std::int64_t stop = to_integer(call[3]);
  Entry* entry = call.find(call[1], Kind::kList);
  if (entry == nullptr) return kOk;
  const std::size_t size = entry->value.members->size;
  const Slice kept(start, stop, size);
  // Redis counts it as a write even if nothing goes.
  call.keys().assign(*entry, entry->value);
  for (std::size_t i = 0; i < kept.first; ++i) pop_item(call, *entry, true);
  for (std::size_t i = kept.last; i < size; ++i) pop_item(call, *entry, false);
  return kOk;
}

Reply lrem(const Call& call) {
  const std::int64_t count = to_integer(call[2]);
  Entry* entry = call.find(call[1], Kind::kList);
  if (entry == nullptr) return integer(0);
  const Member* ring = &entry->value.members->ring;
  std::int64_t removed = 0;
  for (Member* next = &end_item(*entry, count >= 0); next != ring;) {
    Member& item = *std::exchange(next, count >= 0 ? next->next : next->previous);
    if (item.text != call[3]) continue;
    call.keys().remove(*entry, item);
    ++removed;
    if (removed == count || -removed == count) break;
  }
  return integer(removed);
}

}  // namespace

std::span<const Command> list_commands() {
  static constexpr Command kCommands[] = {
      {"lpush", -3, push<true, false>, kWrites},
      {"rpush", -3, push<false, false>, kWrites},
      {"lpushx", -3, push<true, true>, kWrites},
      {"rpushx", -3, push<false, true>, kWrites},
      {"lpop", -2, pop<true>, kWrites},
      {"rpop", -2, pop<false>, kWrites},
      {"lmove", 5, lmove, kWrites},
      {"rpoplpush", 3, rpoplpush, kWrites},
      {"llen", 2, count_members<Kind::kList>},
      {"lindex", 3, lindex},
      {"lset", 4, lset, kWrites},
      {"lrange", 4, lrange},
      {"ltrim", 4, ltrim, kWrites},
      {"lrem", 4, lrem, kWrites},
  };
  return kCommands;
}

}  // namespace idemsim::redis
