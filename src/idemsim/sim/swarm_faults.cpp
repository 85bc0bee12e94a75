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

End pick_end(Random& random, FaultKind kind, Duration max) {
  // A copy that arrives at once races its original at every step.
  if (kind == FaultKind::kDuplicate && random.one_in(2))
    return {.after = random.any_scale(Duration(8))};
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
  budget_ = pick(random, {1, 2, 3, 4, 4, 6, 6, 6});
  first_step_ = 1 + random.below(pick(random, {6, 10, 10, 16}));
  const FaultKinds on_nodes =
      kinds_ - FaultKinds{FaultKind::kDrop, FaultKind::kDuplicate, FaultKind::kDelay};
  const FaultKind leader = pick(random, on_nodes.empty() ? kinds_ : on_nodes);
  for (std::uint8_t index = 0; index < kFaultKindCount; ++index) {
    const FaultKind kind{index};
    if (kinds_.has(kind)) pick_aim(random, kind, kind == leader);
  }
  // A call whose caller has moved on does harm when it lands late.
  if (enabled.has(FaultKind::kDelay) && !kinds_.has(FaultKind::kDelay) && random.one_in(2)) {
    kinds_.add(FaultKind::kDelay);
    aim_[raw(FaultKind::kDelay)] = Aim::kAtLastFault;
    one_in_[raw(FaultKind::kDelay)] = left_[raw(FaultKind::kDelay)] = 1;
  }
  // Faults add up to harm when they strike the same operation.
  if (random.one_in(2)) focus_ = OperationId{random.below(operations)};
  takes_repeats_ = random.one_in(16);
}

void SwarmFaults::pick_aim(Random& random, FaultKind kind, bool leads) {
  using enum Aim;
  // Without kFromStep, a handler's last steps would be reached only by missing all of its first.
  constexpr Aim kLeading[] = {kAnywhere, kAnywhere, kFromStep, kFromStep, kFromStep, kAtContention};
  constexpr Aim kFollowing[] = {kAnywhere,    kFromStep,       kAtLastFault,
                                kAtLastFault, kAfterLastFault, kAtContention};
  Aim& aim = aim_[raw(kind)];
  aim = (leads ? kLeading : kFollowing)[random.below(6)];
  if (kinds_.size() == 1 && aim == kAtContention) aim = kAnywhere;
  std::uint8_t& one_in = one_in_[raw(kind)];
  one_in = aim == kAnywhere ? pick(random, {2, 3, 4, 6, 8, 12}) : aim == kAtLastFault ? 1 : 2;
  if (kind == FaultKind::kDuplicate) {
    // It has one site in a request, before any other fault's.
    aim = kAnywhere;
    one_in = pick(random, {1, 1, 2, 3});
  } else if (kind == FaultKind::kDrop && aim != kAnywhere) {
    aim = leads ? kFromStep : kAfterLastFault;
    one_in = pick(random, {1, 2});
  }
  // A kind with many sites would otherwise spend the whole budget before the others' first.
  left_[raw(kind)] = pick(random, {1, 1, 1, 2, 2, 6});
  // Losses come in bursts, and a burst is what keeps a caller trying until a lease has run out.
  if (kind == FaultKind::kDrop && !leads && random.one_in(6)) {
    aim = Aim::kAtRetries;
    one_in = 1;
    left_[raw(kind)] = pick(random, {2, 3, 4});
  }
}

bool SwarmFaults::is_aimed_at(const Offer& offer) const {
  const Site& site = offer.site;
  switch (aim_[raw(offer.kind)]) {
    case Aim::kAnywhere:
      return true;
    case Aim::kFromStep:
      // A handler may have fewer steps than that.
      return site.step >= first_step_ || offer.responding;
    case Aim::kAtLastFault:
      return site.actor == last_fault_.actor && site.step == last_fault_.step;
    case Aim::kAfterLastFault:
      return site.actor == last_fault_.actor;
    case Aim::kAtRetries:
      return last_fault_.actor != nullptr && site.actor->operation == last_fault_.actor->operation;
    case Aim::kAtContention:
      return offer.contended;
  }
  return false;
}

bool SwarmFaults::decide(const Offer& offer, Decision& decision) {
  const OperationId operation = offer.site.actor->operation;
  if ((offer.repeat && !takes_repeats_) || !is_aimed_at(offer)) return false;
  if (operation != focus_ && focus_ != OperationId::kNone && operation != OperationId::kNone) {
    return false;
  }
  Random random = random_at(salt_, offer.kind, offer.site, offer.point);
  if (!random.one_in(one_in_[raw(offer.kind)])) return false;
  // Sites list their simplest variants first.
  const std::uint32_t range = random.one_in(2) ? offer.choices : std::min(offer.choices, 4U);
  decision.choice = random.below(range);
  decision.end = pick_end(random, offer.kind, specs_[offer.kind].max);
  last_fault_ = offer.site;
  --budget_;
  if (--left_[raw(offer.kind)] == 0) kinds_.remove(offer.kind);
  return true;
}

}  // namespace idemsim
