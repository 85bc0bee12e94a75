#include "idemsim/sim/injector.hpp"

#include <algorithm>

#include "idemsim/sim/engine.hpp"

namespace idemsim {

namespace {

// What makes a step a moment.
constexpr std::uint64_t kAsRead = 0;
constexpr std::uint64_t kAsWrite = 1;

}  // namespace

Injector::Injector(Engine& engine, const FaultSpecs& specs) : engine_(engine), specs_(specs) {
  for (const FaultKind kind : kHandlerFaults.list()) {
    if (!specs[kind].business_only) anywhere_.add(kind);
  }
}

void Injector::begin_run(FaultSource& source, bool aimed, Pruning pruning) {
  source_ = &source;
  lottery_ = source.lottery();
  aimed_ = aimed;
  finds_repeats_ = aimed && source.minds_repeats();
  pruning_ = pruning;
  offered_ = {};
  responding_ = nullptr;
  next_epoch();
  epoch_ = 0;
  forget_pile_ups();
  strikes_.clear();
  holds_.clear();
  arm(source.wanted());
}

void Injector::arm(FaultKinds kinds) {
  armed_ = kinds;
  armed_outside_business_ = kinds & anywhere_;
}

void Injector::disarm() { arm({}); }

Strike* Injector::ask(FaultKind kind, const Site& site, Point point, std::uint32_t choices) {
  Offer offer{site, kind, point, false, choices};
  if (aimed_) {
    offered_.add(kind);
    const OperationId operation = site.actor->operation;
    offer.contended = operation != OperationId::kNone && engine_.history[operation].running > 1;
    offer.responding =
        kind == FaultKind::kDrop ? point == Point::kReply : site.actor == responding_;
  }
  if (finds_repeats_) {
    const std::uint64_t aspect = std::uint64_t{raw(kind)} << 8 | raw(point);
    offer.repeat = (pruning_.repeated_sites && sites_.polls.repeats(site, aspect)) ||
                   piled_up(sites_, site, aspect);
  }
  Decision decision;
  if (!source_->decide(offer, decision)) [[likely]] {
    return nullptr;
  }
  if (const std::optional<Duration> fixed = specs_[kind].duration) {
    decision.end = {.after = *fixed};
  } else {
    decision.end.after = std::min(decision.end.after, specs_[kind].max);
  }
  auto& strike =
      engine_.arena.make<Strike>(Strike{offer, decision, strikes_.size(), engine_.now()});
  strikes_.push_back(&strike);
  if (StateKeys* states = engine_.states()) states->struck(strike);
  arm(source_->wanted());
  next_epoch();
  forget_pile_ups();
  engine_.postpone_settling();
  return &strike;
}

void Injector::hold(Strike& strike, Event& release) {
  const End& end = strike.decision.end;
  const FaultSpec& spec = specs_[strike.offer.kind];
  const Time now = engine_.now();
  const bool counting = !end.count_from_expiry && !spec.duration;
  holds_.push_back({&strike, &release, now + end.after, now + spec.longest(), 0, kNever, counting});
  engine_.expect_deadline(now + end.after);
  if (StateKeys* states = engine_.states()) states->hold_began(strike);
}

Duration Injector::size_of(Strike& strike) const {
  strike.length = strike.decision.end.after;
  return *strike.length;
}

void Injector::describe(Strike& strike, const Endpoint& node, std::string text,
                        std::string clause) {
  strike.record = engine_.next_record();
  Record& record =
      engine_.record(Record::Kind::kFault, node, strike.offer.site.actor, std::move(text));
  record.fault = strike.offer.kind;
  record.detail = std::move(clause);
}

void Injector::next_epoch() {
  ++epoch_;
  sites_.polls.forget();
  moments_.polls.forget();
}

void Injector::forget_pile_ups() {
  sites_.pile_ups.forget();
  moments_.pile_ups.forget();
}

bool Injector::piled_up(Repeats& repeats, const Site& site, std::uint64_t aspect) const {
  return pruning_.pile_ups && site.action != 0 && !repeats.pile_ups.is_among_first(site, aspect);
}

void Injector::changed(const Site& cause) {
  if (StateKeys* states = engine_.states()) states->wrote(cause);
  next_epoch();
  if (counts_moments() && !piled_up(moments_, cause, kAsWrite)) moment();
}

void Injector::observed(const Site& step) {
  if (StateKeys* states = engine_.states()) states->read(step);
  if (!counts_moments() || (pruning_.repeated_moments && moments_.polls.repeats(step, kAsRead)))
    return;
  if (!piled_up(moments_, step, kAsRead)) moment();
}

void Injector::expired() {
  if (StateKeys* states = engine_.states()) states->expired();
  forget_pile_ups();
  for (Hold& hold : holds_) hold.counting |= hold.strike->decision.end.count_from_expiry;
  changed();
  engine_.on_expiry();
}

void Injector::moment() {
  const Time now = engine_.now();
  const Time just_after = now + Duration(1);
  for (Hold& hold : holds_) {
    if (!hold.counting || hold.last_moment == now || hold.ends <= just_after) continue;
    hold.last_moment = now;
    source_->could_end(hold.strike->index, ++hold.moments);
    if (hold.moments != hold.strike->decision.end.moment) continue;
    hold.ends = just_after;
    engine_.expect_deadline(just_after);
    if (StateKeys* states = engine_.states()) states->hold_ends(*hold.strike);
  }
}

Time Injector::next_limit() const {
  Time first = kNever;
  for (const Hold& hold : holds_) {
    if (hold.limit > engine_.now()) first = std::min(first, hold.limit);
  }
  return first;
}

Time Injector::next_release() const {
  Time first = kNever;
  for (const Hold& hold : holds_) first = std::min(first, hold.ends);
  return first;
}

void Injector::release_due() {
  const Time now = engine_.now();
  const auto due = std::ranges::find_if(holds_, [&](const Hold& hold) { return hold.ends <= now; });
  if (due == holds_.end()) return;
  const Hold hold = *due;
  holds_.erase(due);
  if (StateKeys* states = engine_.states()) states->hold_ends(*hold.strike);
  hold.strike->length = now - hold.strike->began;
  if (hold.strike->record != kNoRecord) {
    Record& record = engine_.trace()->records[hold.strike->record];
    record.until = now;
    record.lasts = true;
  }
  next_epoch();
  forget_pile_ups();
  engine_.postpone_settling();
  hold.release->fire(engine_);
  engine_.on_release();
}

std::vector<Fault> Injector::fired() const {
  std::vector<Fault> faults;
  for (const Strike* strike : strikes_) {
    const Offer& offer = strike->offer;
    Fault& fault =
        faults.emplace_back(Fault{offer.kind, offer.site.actor->id, offer.site.step, offer.point,
                                  strike->choice(), std::nullopt, path_of(*offer.site.actor)});
    if (strike->length) fault.end = End{.after = *strike->length};
  }
  // A run that was cut short leaves holds open.
  for (const Hold& hold : holds_) {
    faults[hold.strike->index].end = End{.after = hold.ends - hold.strike->began};
  }
  return faults;
}

}  // namespace idemsim
