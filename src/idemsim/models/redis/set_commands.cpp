#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

Reply sadd(const Call& call) {
  Entry& entry = call.find_or_create(call[1], Kind::kSet);
  std::int64_t added = 0;
  for (const std::string_view name : call.arguments.subspan(2)) {
    if (entry.value.members->find(name) == nullptr) added += call.keys().put(entry, name, {});
  }
  return integer(added);
}

Reply smismember(const Call& call) {
  const std::span<Reply> found = call.items(call.size() - 2);
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i] = integer(call.member(Kind::kSet, call[i + 2]) != nullptr);
  }
  return array(found);
}

Reply smembers(const Call& call) {
  std::span<Reply> names;
  if (Collection* members = call.members(Kind::kSet)) {
    names = call.items(members->size);
    auto name = names.begin();
    for (const Member& member : *members) *name++ = bulk(member.name.text);
  }
  return Reply::of(Reply::Type::kSet, names);
}

}  // namespace

std::span<const Command> set_commands() {
  static constexpr Command kCommands[] = {
      {"sadd", -3, sadd, kWrites},
      {"srem", -3, remove_members<Kind::kSet>, kWrites},
      {"sismember", 3, has_member<Kind::kSet>},
      {"smismember", -3, smismember},
      {"scard", 2, count_members<Kind::kSet>},
      {"smembers", 2, smembers},
  };
  return kCommands;
}

}  // namespace idemsim::redis
