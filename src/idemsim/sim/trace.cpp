#include "idemsim/sim/trace.hpp"

#include <map>

namespace idemsim {

void StateTracker::record(Trace& trace, NodeId node, Time now, WallTime clock,
                          std::vector<StateEntry> entries) {
  if (entries == entries_) return;
  const auto add = [&](const StateEntry& entry) -> Record& {
    return trace.records.emplace_back(Record{
        .kind = Record::Kind::kState, .at = now, .until = now, .node = node, .text = entry.name});
  };
  std::map<std::string_view, const StateEntry*> before;
  for (const StateEntry& entry : entries_) before[entry.name] = &entry;
  for (const StateEntry& entry : entries) {
    const auto old = before.extract(entry.name);
    if (!old.empty() && *old.mapped() == entry) continue;
    Record& record = add(entry);
    record.detail = entry.value;
    record.lock = entry.lock;
    if (entry.expires) record.expires = now + (*entry.expires - clock);
  }
  for (const auto& [name, entry] : before) add(*entry).gone = true;
  entries_ = std::move(entries);
}

}  // namespace idemsim
