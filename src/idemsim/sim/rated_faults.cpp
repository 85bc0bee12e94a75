#include "idemsim/sim/fault_source.hpp"

namespace idemsim {

RatedFaults::RatedFaults(const FaultSpecs& specs) : specs_(specs) {
  for (const FaultKind kind : specs.enabled().list()) {
    lottery_.rates[raw(kind)] = specs[kind].rate;
    if (specs[kind].rate != Ratio()) kinds_.add(kind);
  }
}

bool RatedFaults::decide(const Offer& offer, Decision& decision) {
  const FaultSpec& spec = specs_[offer.kind];
  Random random = random_at(~lottery_.salt, offer.kind, offer.site, offer.point);
  decision.choice = random.below(offer.choices);
  decision.end.after = random.between(Duration(0), spec.max);
  return true;
}

}  // namespace idemsim
