// Offers each site to the run's fault source, and ends the faults that last.
//
// A hold is interesting only if it ends just before or after something happens, so the injector
// counts moments: writes, first reads, timeouts and expiries. A poll that changes nothing and has
// been seen before is neither a new moment nor a new site.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "idemsim/sim/event_queue.hpp"
#include "idemsim/sim/fault_source.hpp"
#include "idemsim/sim/repeats.hpp"
#include "idemsim/sim/trace.hpp"

namespace idemsim {

class Endpoint;

// A fault that the source chose and the site is carrying out.
struct Strike {
  Offer offer;
  Decision decision;
  std::size_t index;
  Time began;
  std::optional<Duration> length;  // Known once a fault that lasts is over.
  RecordIndex record = kNoRecord;
  // Set by a fault that lasts and holds up a whole node, before its hold begins.
  const Endpoint* node = nullptr;
  bool cuts_inbound = false;
  bool cuts_outbound = false;

  [[nodiscard]] std::uint32_t choice() const { return decision.choice; }
};

// Which shortcuts a search takes. Tests turn them off to show that they lose no verdict.
struct Pruning {
  bool repeated_sites = true;
  bool repeated_moments = true;
  // Retries pile up behind a long fault, and then each takes the same steps. See PileUps.
  bool pile_ups = true;
  // Of the plans that reach one state, only the first goes on. See StateKeys.
  bool same_states = true;
};

class Injector {
 public:
  Injector(Engine& engine, const FaultSpecs& specs);

  // Without `aimed`, no moments are counted and holds end by duration alone.
  void begin_run(FaultSource& source, bool aimed, Pruning pruning);
  void disarm();

  [[nodiscard]] const FaultSpecs& specs() const { return specs_; }
  [[nodiscard]] bool aimed() const { return aimed_; }
  [[nodiscard]] FaultKinds armed() const { return armed_; }
  [[nodiscard]] FaultKinds armed_at_step(bool business) const {
    return business ? armed_ & kHandlerFaults : armed_outside_business_;
  }

  // Worth asking first where it takes work to count an offer's choices.
  [[nodiscard, gnu::always_inline]] bool may_strike(FaultKind kind, const Site& site,
                                                    Point point) const {
    return armed_.has(kind) && (lottery_ == nullptr || lottery_->wins(kind, site, point));
  }
  // Null unless the fault happens here.
  [[gnu::always_inline]] Strike* offer(FaultKind kind, const Site& site, Point point,
                                       std::uint32_t choices = 1) {
    return may_strike(kind, site, point) ? ask(kind, site, point, choices) : nullptr;
  }
  // The handler's next step is its response.
  void begin_response(const Actor& handler) { responding_ = &handler; }
  // Fires `release` when the fault is over.
  void hold(Strike& strike, Event& release);
  // For a fault that has a size but does not last, such as a clock's jump.
  Duration size_of(Strike& strike) const;
  // Adds the fault to the trace, which must be on. See Record::Kind::kFault.
  void describe(Strike& strike, const Endpoint& node, std::string text, std::string clause);

  // Stored data has changed, by that step if by any.
  void changed(const Site& cause = {});
  // A step that changed nothing, such as a read or a timeout.
  void observed(const Site& step);
  // A lease or another timer that others wait for has run out.
  void expired();
  // Counts the changes and faults of this run.
  [[nodiscard]] std::uint32_t epoch() const { return epoch_; }

  [[nodiscard]] bool holding() const { return !holds_.empty(); }
  // The first time after now at which an open hold must end at the latest, or kNever.
  [[nodiscard]] Time next_limit() const;
  [[nodiscard]] Time next_release() const;
  void release_due();

  [[nodiscard]] const std::vector<Strike*>& strikes() const { return strikes_; }
  [[nodiscard]] FaultKinds offered() const { return offered_; }
  // The faults of this run, each with its duration, as a plan that repeats it exactly.
  [[nodiscard]] std::vector<Fault> fired() const;

 private:
  struct Hold {
    Strike* strike;
    Event* release;
    Time ends;
    Time limit;
    std::uint32_t moments;
    Time last_moment;
    bool counting;
  };
  struct Repeats {
    Polls polls;
    PileUps pile_ups;
  };

  Strike* ask(FaultKind kind, const Site& site, Point point, std::uint32_t choices);
  void arm(FaultKinds kinds);
  void next_epoch();
  void forget_pile_ups();
  bool piled_up(Repeats& repeats, const Site& site, std::uint64_t aspect) const;
  [[nodiscard]] bool counts_moments() const { return aimed_ && holding(); }
  void moment();

  Engine& engine_;
  const FaultSpecs& specs_;
  FaultKinds anywhere_;
  FaultSource* source_ = nullptr;
  const Lottery* lottery_ = nullptr;
  const Actor* responding_ = nullptr;
  FaultKinds armed_;
  FaultKinds armed_outside_business_;
  FaultKinds offered_;
  bool aimed_ = false;
  bool finds_repeats_ = false;
  Pruning pruning_;
  std::uint32_t epoch_ = 0;
  std::vector<Strike*> strikes_;
  std::vector<Hold> holds_;
  // Kept apart, so that moments are numbered alike whichever kinds of fault are offered.
  Repeats sites_;
  Repeats moments_;
};

}  // namespace idemsim
