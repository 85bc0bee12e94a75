#include "idemsim/sim/property.hpp"

namespace idemsim {

void find_stuck_operations(const History& history, std::vector<Breach>& breaches) {
  judge_each_operation(history, breaches, [](OperationId id, const OperationEntry& operation) {
    if (!operation.started || operation.answered_at != kNever) return std::optional<Breach>();
    return std::optional(Breach{id, name_of(id) + " never got a final response"});
  });
}

}  // namespace idemsim
