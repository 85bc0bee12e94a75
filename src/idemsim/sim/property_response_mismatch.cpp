#include <fmt/core.h>

#include "idemsim/sim/names.hpp"
#include "idemsim/sim/property.hpp"

namespace idemsim {
namespace {

Breach mismatch(const ResponseEntry& earlier, const ResponseEntry& later) {
  return {later.operation,
          fmt::format("{} was answered {} and then {}", name_of(later.operation),
                      quoted_text(to_text(earlier.status, earlier.body)),
                      quoted_text(to_text(later.status, later.body))),
          later.record};
}

}  // namespace

void find_response_mismatches(const History& history, std::vector<Breach>& breaches) {
  judge_each_operation(history, breaches, [&](OperationId /*id*/, const OperationEntry& operation) {
    const ResponseEntry* first_change = nullptr;
    for (std::uint32_t i = operation.last_response; i != kNoEntry;) {
      const ResponseEntry& later = history.responses[i];
      i = later.previous;
      if (i == kNoEntry) break;
      const ResponseEntry& earlier = history.responses[i];
      if (earlier.status != later.status || earlier.body != later.body) first_change = &later;
    }
    if (first_change == nullptr) return std::optional<Breach>();
    return std::optional(mismatch(history.responses[first_change->previous], *first_change));
  });
}

}  // namespace idemsim
