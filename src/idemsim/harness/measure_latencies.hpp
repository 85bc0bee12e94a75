#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "idemsim/sim/time.hpp"

namespace idemsim {

// Counts durations: exactly below 256 ms, and above that rounded down by less than 1%.
class LatencyHistogram {
 public:
  void add(Duration latency) {
    const auto milliseconds = static_cast<std::uint64_t>(latency.count());
    const std::uint64_t shift = std::bit_width(milliseconds / (2 * kPerDoubling));
    const std::size_t bucket = shift * kPerDoubling + (milliseconds >> shift);
    ++counts_[bucket];
    if (bucket >= used_) used_ = bucket + 1;
  }

  LatencyHistogram& operator+=(const LatencyHistogram& other) {
    for (std::size_t i = 0; i < other.used_; ++i) counts_[i] += other.counts_[i];
    if (other.used_ > used_) used_ = other.used_;
    return *this;
  }

  // The `rank`-th shortest, from 1. Nothing if there are fewer.
  [[nodiscard]] std::optional<Duration> at_rank(std::uint64_t rank) const {
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < used_; ++bucket) {
      seen += counts_[bucket];
      if (seen < rank) continue;
      const std::size_t shift = bucket < 2 * kPerDoubling ? 0 : bucket / kPerDoubling - 1;
      return Duration((bucket - shift * kPerDoubling) << shift);
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t kPerDoubling = 128;

  std::array<std::uint64_t, 57 * kPerDoubling> counts_{};  // Enough for 63 bits.
  std::size_t used_ = 0;
};

}  // namespace idemsim
