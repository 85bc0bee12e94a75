#include <algorithm>

#include "idemsim/sim/fault_source.hpp"

namespace idemsim {
namespace {

template <std::size_t N>
std::uint8_t pick(Random& random, const std::uint8_t (&values)[N]) {
  return values[random.below(N)];
}

FaultKind pick(Random& random, FaultKinds kinds) {
  std::uint32_t skip = random.below(kinds.size());
  for (std::uint8_t kind = 0;; ++kind) {
    if (kinds.has(FaultKind{kind}) && skip-- == 0) return FaultKind{kind};
  }
}

FaultKinds pick_kinds(Random& random, FaultKinds enabled) {
  if (random.one_in(16)) return enabled;
  FaultKinds kinds;
  for (int count = pick(random, {1, 1, 2, 2, 2, 3, 3, 4}); count > 0 && kinds != enabled; --count) {
    kinds.add(pick(random, enabled - kinds));
  }
  // Most faults do harm only when a request is repeated.
  const FaultKinds repeating = enabled & FaultKinds{FaultKind::kDrop, FaultKind::kDuplicate};
  if (!repeating.empty() && random.one_in(2)) kinds.add(pick(random, repeating));
  return kinds;
}

End pick_end(Random& random, Duration max) {
  switch (random.below(8)) {
    case 0:
    case 1:
    case 2:
      return {.after = max};
    case 3:
      return {.after = random.any_scale(max)};
    case 4:
    case 5:
      return {.moment = 1 + random.below(pick(random, {3, 6, 12, 24}))};
    default:
      return {.moment = 1 + random.below(pick(random, {4, 8, 12})), .count_from_expiry = true};
  }
}

}  // namespace

SwarmFaults::SwarmFaults(const FaultSpecs& specs, Seed seed, std::uint32_t operations)
    : specs_(specs), salt_(mix(raw(seed), 2)) {
  const FaultKinds enabled = specs.enabled();
  if (enabled.empty()) return;
  Random random(salt_);
  kinds_ = pick_kinds(random, enabled);
  budget_ = pick(random, {1, 2, 2, 3, 3, 4, 4, 6});
  const FaultKind leader = pick(random, kinds_);
  for (std::uint8_t kind = 0; kind < kFaultKindCount; ++kind) {
    if (!kinds_.has(FaultKind{kind})) continue;
    one_in_[kind] = pick(random, {2, 3, 4, 4, 6, 8, 12, 24});
    if (FaultKind{kind} != leader && random.one_in(2)) {
      aim_[kind] = random.one_in(2) ? Aim::kBesideLastFault : Aim::kAtContention;
      one_in_[kind] = pick(random, {1, 2, 2, 3});
    }
    // A kind with many sites would otherwise spend the whole budget before the others' first.
    left_[kind] = pick(random, {1, 1, 1, 2, 2, 6});
  }
  // Faults add up to harm when they strike the same operation.
  if (!random.one_in(4)) focus_ = OperationId{random.below(operations)};
  takes_repeats_ = random.one_in(16);
}

bool SwarmFaults::is_aimed_at(const Offer& offer) const {
  const Aim aim = aim_[raw(offer.kind)];
  if (aim == Aim::kBesideLastFault) {
    return offer.site.actor == last_fault_.actor && offer.site.step - last_fault_.step <= 2;
  }
  return aim == Aim::kAnywhere || offer.contended;
}

bool SwarmFaults::decide(const Offer& offer, Decision& decision) {
  const OperationId operation = offer.site.actor->operation;
  if ((offer.repeat && !takes_repeats_) || !is_aimed_at(offer)) return false;
  if (operation != focus_ && focus_ != OperationId::kNone && operation != OperationId::kNone) {
    return false;
  }
  Random random = random_at(salt_, offer);
  if (!random.one_in(one_in_[raw(offer.kind)])) return false;
  // Sites list their simplest variants first.
  const std::uint32_t range = random.one_in(2) ? offer.choices : std::min(offer.choices, 4U);
  decision.choice = random.below(range);
  decision.end = pick_end(random, specs_[offer.kind].max);
  last_fault_ = offer.site;
  --budget_;
  if (--left_[raw(offer.kind)] == 0) kinds_.remove(offer.kind);
  return true;
}

}  // namespace idemsim
