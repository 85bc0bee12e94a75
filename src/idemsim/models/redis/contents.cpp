#include "idemsim/models/redis/contents.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

namespace idemsim::redis {

std::string_view kind_name(Kind kind) {
  constexpr std::array kNames{"none", "string", "hash", "list", "set", "zset"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe_value(Kind kind, std::span<const std::string_view> parts) {
  if (kind == Kind::kString) return std::string(parts.front());
  if (kind == Kind::kList) return fmt::format("[{}]", fmt::join(parts, ", "));
  std::vector<std::string> members;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    members.emplace_back(parts[i]);
    if (kind != Kind::kSet) members.back().append(": ").append(parts[++i]);
  }
  if (kind != Kind::kSortedSet) std::ranges::sort(members);
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

void report_differences(std::span<const StateEntry> before, std::span<const StateEntry> after,
                        Arena& arena, Listener& listener) {
  auto old = before.begin();
  auto current = after.begin();
  while (old != before.end() || current != after.end()) {
    if (current == after.end() || (old != before.end() && old->name < current->name)) {
      listener.key_changed(arena.copy(old++->name), Change::kDeleted);
    } else if (old == before.end() || current->name < old->name) {
      listener.key_changed(arena.copy(current++->name), Change::kCreated);
    } else {
      if (*old != *current) listener.key_changed(arena.copy(old->name), Change::kUpdated);
      ++old;
      ++current;
    }
  }
}

}  // namespace idemsim::redis
