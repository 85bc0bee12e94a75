#include "idemsim/sim/history.hpp"

#include <algorithm>

namespace idemsim {

std::uint32_t History::count(OperationId id, std::uint32_t kind) const {
  std::uint32_t changes = 0;
  bool first_changed_nothing = false;
  for (std::uint32_t i = (*this)[id].last_effect; i != kNoEntry; i = effects[i].previous) {
    if (effects[i].kind != kind) continue;
    changes += effects[i].changed ? 1U : 0U;
    first_changed_nothing = !effects[i].changed;
  }
  return changes + (first_changed_nothing ? 1U : 0U);
}

void History::clear() {
  std::ranges::fill(operations, OperationEntry{});
  effects.clear();
  responses.clear();
  key_changes.clear();
  business.clear();
}

}  // namespace idemsim
