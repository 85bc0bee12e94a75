#include <fmt/core.h>

#include "idemsim/sim/property.hpp"

namespace idemsim {
namespace {

std::optional<Breach> duplicate_effect_of(const History& history, OperationId id) {
  for (std::uint32_t kind = 0; kind < history.effect_kinds.size(); ++kind) {
    const std::uint32_t count = history.count(id, kind);
    if (count < 2) continue;
    RecordIndex last = kNoRecord;
    (void)history.any_effect(id, [&](const EffectEntry& effect) {
      last = effect.record;
      return effect.kind == kind && effect.changed;
    });
    const std::string times = count == 2 ? "twice" : fmt::format("{} times", count);
    return Breach{
        id, fmt::format("{} {} {}", name_of(id), verb_of(history.effect_kinds[kind]), times), last};
  }
  return std::nullopt;
}

}  // namespace

std::string verb_of(const EffectKind& kind) {
  return kind.verb.empty() ? fmt::format("had its {} applied", kind.name) : kind.verb;
}

void find_duplicate_effects(const History& history, std::vector<Breach>& breaches) {
  judge_each_operation(history, breaches, [&](OperationId id, const OperationEntry& operation) {
    const bool several = operation.last_effect != kNoEntry &&
                         history.effects[operation.last_effect].previous != kNoEntry;
    return several ? duplicate_effect_of(history, id) : std::nullopt;
  });
}

}  // namespace idemsim
