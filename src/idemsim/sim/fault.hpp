// The kinds of fault, a scenario's settings for them, and the plan: the short list of faults that,
// with a scenario, a strategy and a seed, decides a whole run.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/random.hpp"
#include "idemsim/sim/site.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

enum class FaultKind : std::uint8_t {
  kDrop,
  kDuplicate,
  kDelay,
  kReset,
  kPartition,
  kPause,
  kStall,
  kCrash,
  kCancel,
  kError,
  kFailover,
  kEvict,
  kReadOnly,
  kSkew,
};

inline constexpr std::size_t kFaultKindCount = 14;

struct FaultInfo {
  FaultKind kind;
  std::string_view name;
  std::string_view summary;
};

const std::array<FaultInfo, kFaultKindCount>& fault_catalogue();
std::string_view name_of(FaultKind kind);
// Throws InputError.
FaultKind fault_kind_named(std::string_view name);

class FaultKinds {
 public:
  constexpr FaultKinds() = default;
  constexpr FaultKinds(std::initializer_list<FaultKind> kinds) {
    for (const FaultKind kind : kinds) add(kind);
  }

  constexpr void add(FaultKind kind) { bits_ |= 1U << raw(kind); }
  constexpr void remove(FaultKind kind) { bits_ &= ~(1U << raw(kind)); }
  [[nodiscard]] constexpr bool has(FaultKind kind) const { return (bits_ >> raw(kind) & 1U) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr std::uint32_t size() const {
    return static_cast<std::uint32_t>(std::popcount(bits_));
  }
  [[nodiscard]] std::vector<FaultKind> list() const;

  constexpr FaultKinds operator&(FaultKinds other) const { return of_bits(bits_ & other.bits_); }
  constexpr FaultKinds operator|(FaultKinds other) const { return of_bits(bits_ | other.bits_); }
  constexpr FaultKinds operator-(FaultKinds other) const { return of_bits(bits_ & ~other.bits_); }
  bool operator==(const FaultKinds&) const = default;

 private:
  static constexpr FaultKinds of_bits(std::uint32_t bits) {
    FaultKinds kinds;
    kinds.bits_ = bits;
    return kinds;
  }

  std::uint32_t bits_ = 0;
};

// "drop, pause", or "none".
std::string to_text(FaultKinds kinds);
// Names of faults, or "none" or "all" alone. Throws InputError.
FaultKinds parse_fault_kinds(const std::vector<std::string>& names);

// The faults that strike a handler between two of its steps.
inline constexpr FaultKinds kHandlerFaults{FaultKind::kPause, FaultKind::kStall, FaultKind::kCrash,
                                           FaultKind::kCancel};

struct FaultSpec {
  bool on = false;
  // The chance at each site in `measure`; `check` ignores it.
  Ratio rate{1, 1000};
  Duration max = std::chrono::minutes(2);
  // Always this long, in place of anything up to `max`.
  std::optional<Duration> duration;
  // For kHandlerFaults: only at the calls of the business code.
  bool business_only = false;

  [[nodiscard]] Duration longest() const { return duration.value_or(max); }
};

class FaultSpecs {
 public:
  FaultSpec& operator[](FaultKind kind) { return specs_[raw(kind)]; }
  const FaultSpec& operator[](FaultKind kind) const { return specs_[raw(kind)]; }

  [[nodiscard]] FaultKinds enabled() const;
  // Turns these on and all others off. Each keeps its rate and limits.
  void enable_only(FaultKinds kinds);

 private:
  std::array<FaultSpec, kFaultKindCount> specs_;
};

// When a fault that lasts is over: after a duration or, if that comes first, just after a moment.
// A moment is something that happens elsewhere: a write, a first read, a timeout, an expiry.
struct End {
  Duration after = kDurationMax;  // Cut to the fault's `max` unless it is a fixed duration.
  std::uint32_t moment = 0;       // Counted from 1; 0 waits for none.
  bool count_from_expiry = false;

  bool operator==(const End&) const = default;
};

struct Fault {
  FaultKind kind{};
  ActorId actor{};
  std::uint32_t step = 0;
  Point point{};
  // Which of the site's variants: how many writes are lost, which key is evicted, which way a cut
  // runs.
  std::uint32_t choice = 0;
  std::optional<End> end;
  std::string actor_path;  // Only for people.
};

struct Plan {
  Seed seed{};
  std::vector<Fault> faults;
  std::vector<OperationId> operations;  // In order. Empty means all of the scenario's.
};

}  // namespace idemsim
