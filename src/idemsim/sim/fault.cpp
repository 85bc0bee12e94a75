#include "idemsim/sim/fault.hpp"

#include "idemsim/sim/names.hpp"

namespace idemsim {

const std::array<FaultInfo, kFaultKindCount>& fault_catalogue() {
  using enum FaultKind;
  static constexpr std::array<FaultInfo, kFaultKindCount> kCatalogue{{
      {kDrop, "drop", "a request or reply between caller and server is lost"},
      {kDuplicate, "duplicate", "a request arrives again, up to max later"},
      {kDelay, "delay", "any one message is held, up to max"},
      {kReset, "reset", "a server's call loses its connection, before or after it is applied"},
      {kPartition, "partition", "a node is cut off, one way or both, up to max"},
      {kPause, "pause", "a whole process stops, timers too, up to max (a GC pause)"},
      {kStall, "stall", "one handler stops and its process runs on, up to max (a slow call)"},
      {kCrash, "crash", "a process dies between two steps, loses its memory and restarts"},
      {kCancel, "cancel", "one handler is interrupted and its process lives"},
      {kError, "error",
       "the business code fails with a retryable error, before or after its effect"},
      {kFailover, "failover", "a Redis node loses its latest acknowledged writes, up to max old"},
      {kEvict, "evict", "Redis drops a key that has a TTL"},
      {kReadOnly, "read-only", "Redis refuses writes, up to max"},
      {kSkew, "skew", "the clock of a server or of Redis jumps, either way, up to max"},
  }};
  return kCatalogue;
}

std::string_view name_of(FaultKind kind) { return fault_catalogue()[raw(kind)].name; }

FaultKind fault_kind_named(std::string_view name) {
  return find_named("fault", name, fault_catalogue()).kind;
}

std::vector<FaultKind> FaultKinds::list() const {
  std::vector<FaultKind> kinds;
  for (const FaultInfo& info : fault_catalogue()) {
    if (has(info.kind)) kinds.push_back(info.kind);
  }
  return kinds;
}

std::string to_text(FaultKinds kinds) {
  std::string text;
  for (const FaultKind kind : kinds.list())
    text.append(text.empty() ? "" : ", ").append(name_of(kind));
  return text.empty() ? "none" : text;
}

FaultKinds parse_fault_kinds(const std::vector<std::string>& names) {
  const auto is_only = [&](std::string_view word) {
    return names.size() == 1 && same_name(names[0], word);
  };
  FaultKinds kinds;
  if (is_only("all")) {
    for (const FaultInfo& info : fault_catalogue()) kinds.add(info.kind);
  } else if (!is_only("none")) {
    for (const std::string& name : names) kinds.add(fault_kind_named(name));
  }
  return kinds;
}

FaultKinds FaultSpecs::enabled() const {
  FaultKinds kinds;
  for (const FaultInfo& info : fault_catalogue()) {
    if ((*this)[info.kind].on) kinds.add(info.kind);
  }
  return kinds;
}

void FaultSpecs::enable_only(FaultKinds kinds) {
  for (const FaultInfo& info : fault_catalogue()) (*this)[info.kind].on = kinds.has(info.kind);
}

}  // namespace idemsim
