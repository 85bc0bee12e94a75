// The one seam for choice. Every way of running is a way of answering these offers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "idemsim/sim/fault.hpp"

namespace idemsim {

struct Offer {
  Site site;
  FaultKind kind;
  Point point;
  // The same offer was made already, and nothing has changed since.
  bool repeat;
  std::uint32_t choices;
  // Several requests of its operation are being handled at once.
  bool contended = false;
  // It is at the step in which a handler responds.
  bool responding = false;
};

struct Decision {
  std::uint32_t choice = 0;
  End end;
};

// A generator that depends on the run and the site, and on nothing that came before.
inline Random random_at(std::uint64_t salt, FaultKind kind, const Site& site, Point point) {
  const std::uint64_t place =
      std::uint64_t{site.step} << 16 | std::uint64_t{raw(point)} << 8 | raw(kind);
  return Random((salt ^ raw(site.actor->id)) + place * 0xd1342543de82ef95);
}

struct Lottery {
  [[nodiscard]] bool wins(FaultKind kind, const Site& site, Point point) const {
    return random_at(salt, kind, site, point).chance(rates[raw(kind)]);
  }

  std::uint64_t salt = 0;
  std::array<Ratio, kFaultKindCount> rates{};
};

class FaultSource {
 public:
  // Only these kinds are offered. Asked when a run begins and after each fault.
  [[nodiscard]] virtual FaultKinds wanted() const = 0;
  virtual bool decide(const Offer& offer, Decision& decision) = 0;
  // If not, Offer::repeat is not worked out.
  [[nodiscard]] virtual bool minds_repeats() const { return true; }
  // A source that takes each offer by chance alone says so here, and is asked only when it would.
  [[nodiscard]] virtual const Lottery* lottery() const { return nullptr; }
  // The run's `fault`-th fault could end now, at its `moment`-th moment.
  virtual void could_end(std::size_t /*fault*/, std::uint32_t /*moment*/) {}

 protected:
  ~FaultSource() = default;
};

// Replay and shrinking: exactly the listed faults.
class PlannedFaults : public FaultSource {
 public:
  explicit PlannedFaults(std::span<const Fault> faults);
  virtual ~PlannedFaults() = default;

  [[nodiscard]] FaultKinds wanted() const override { return kinds_; }
  [[nodiscard]] bool minds_repeats() const override { return false; }
  bool decide(const Offer& offer, Decision& decision) override;

 private:
  std::span<const Fault> faults_;
  FaultKinds kinds_;
};

// `measure`: each fault at the scenario's own rate, for a uniformly drawn time.
class RatedFaults final : public FaultSource {
 public:
  explicit RatedFaults(const FaultSpecs& specs);
  void reseed(Seed seed) { lottery_.salt = mix(raw(seed), 1); }

  [[nodiscard]] FaultKinds wanted() const override { return kinds_; }
  [[nodiscard]] const Lottery* lottery() const override { return &lottery_; }
  bool decide(const Offer& offer, Decision& decision) override;

 private:
  const FaultSpecs& specs_;
  FaultKinds kinds_;
  Lottery lottery_;
};

// `check`: a few faults, drawn to do harm. Each seed picks its own kinds and densities, after
// "Swarm Testing" (Groce, Zhang, Eide, Chen and Regehr, 2012). It knows nothing of the strategy.
class SwarmFaults final : public FaultSource {
 public:
  SwarmFaults(const FaultSpecs& specs, Seed seed, std::uint32_t operations);

  [[nodiscard]] FaultKinds wanted() const override { return budget_ > 0 ? kinds_ : FaultKinds(); }
  bool decide(const Offer& offer, Decision& decision) override;

 private:
  // Where a kind of fault may strike in this run. Faults do most harm in combination.
  enum class Aim : std::uint8_t {
    kAnywhere,
    kFromStep,
    kAtLastFault,
    kAfterLastFault,
    kAtRetries,  // Of the operation that the last fault struck.
    kAtContention
  };

  void pick_aim(Random& random, FaultKind kind, bool leads);
  [[nodiscard]] bool is_aimed_at(const Offer& offer) const;

  const FaultSpecs& specs_;
  std::uint64_t salt_;
  std::array<Aim, kFaultKindCount> aim_{};
  Site last_fault_;
  std::uint32_t first_step_ = 0;
  FaultKinds kinds_;
  std::uint32_t budget_ = 0;
  std::array<std::uint8_t, kFaultKindCount> one_in_{};
  std::array<std::uint8_t, kFaultKindCount> left_{};
  OperationId focus_ = OperationId::kNone;
  bool takes_repeats_ = false;
};

}  // namespace idemsim
