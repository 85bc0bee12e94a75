#include <fmt/core.h>

#include "idemsim/sim/names.hpp"
#include "idemsim/sim/property.hpp"

namespace idemsim {
namespace {

const EffectKind* missing_effect(const History& history, OperationId id) {
  std::uint32_t index = 0;
  for (const EffectKind& kind : history.effect_kinds) {
    const auto is_kind = [index](const EffectEntry& effect) { return effect.kind == index; };
    if (!kind.read_only && !history.any_effect(id, is_kind)) return &kind;
    ++index;
  }
  return nullptr;
}

std::optional<Breach> false_promise(const History& history, OperationId id,
                                    const EffectKind& kind) {
  const OperationEntry& operation = history[id];
  const ResponseEntry* first = nullptr;
  for (std::uint32_t i = operation.last_response; i != kNoEntry;
       i = history.responses[i].previous) {
    const Status status = history.responses[i].status;
    // Rejecting the repeat of a declined operation promises no effect.
    if (status == Status::kDone || (status == Status::kDuplicate && !operation.declined)) {
      first = &history.responses[i];
    }
  }
  if (first == nullptr) return std::nullopt;
  return Breach{id,
                fmt::format("{} was answered {}, but its {} is missing", name_of(id),
                            quoted_text(to_text(first->status, first->body)), kind.name),
                first->record};
}

}  // namespace

void find_lost_effects(const History& history, std::vector<Breach>& breaches) {
  judge_each_operation(history, breaches, [&](OperationId id, const OperationEntry& /*operation*/) {
    const EffectKind* missing = missing_effect(history, id);
    return missing != nullptr ? false_promise(history, id, *missing) : std::nullopt;
  });
}

}  // namespace idemsim
