#include "idemsim/sim/fault_source.hpp"

namespace idemsim {

PlannedFaults::PlannedFaults(std::span<const Fault> faults) : faults_(faults) {
  for (const Fault& fault : faults) kinds_.add(fault.kind);
}

bool PlannedFaults::decide(const Offer& offer, Decision& decision) {
  for (const Fault& fault : faults_) {
    if (fault.actor == offer.site.actor->id && fault.step == offer.site.step &&
        fault.kind == offer.kind && fault.point == offer.point && fault.choice < offer.choices) {
      decision = {fault.choice, fault.end.value_or(End{})};
      return true;
    }
  }
  return false;
}

}  // namespace idemsim
