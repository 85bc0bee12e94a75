// The generator and its distributions. They use integers only, so every compiler draws alike.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/sim/hash.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

class Ratio {
 public:
  static constexpr std::uint32_t kWhole = 1'000'000'000;

  constexpr Ratio() = default;
  constexpr Ratio(std::uint64_t part, std::uint64_t whole)
      : billionths_(static_cast<std::uint32_t>(part * kWhole / whole)) {}

  [[nodiscard]] constexpr std::uint32_t billionths() const { return billionths_; }
  bool operator==(const Ratio&) const = default;

 private:
  std::uint32_t billionths_ = 0;
};

// Reads "2%" or "0.02". Throws InputError.
Ratio parse_ratio(std::string_view text);
std::string to_text(Ratio ratio);

// wyrand (Wang Yi, 2019). Seed one from a hash of the run's seed and a site, and draw once a
// statement.
class Random {
 public:
  explicit constexpr Random(std::uint64_t state) : state_(state) {}

  constexpr std::uint64_t next() {
    state_ += 0xa0761d6478bd642f;
    const __uint128_t product = static_cast<__uint128_t>(state_) * (state_ ^ 0xe7037ed1a0b428db);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((next() >> 32) * bound) >> 32);
  }
  constexpr bool chance(Ratio ratio) { return below(Ratio::kWhole) < ratio.billionths(); }
  constexpr bool one_in(std::uint32_t count) { return below(count) == 0; }

  // Uniform, with both ends included.
  constexpr Duration between(Duration min, Duration max) {
    const auto count = static_cast<std::uint64_t>((max - min).count()) + 1;
    return min + Duration(static_cast<Duration::rep>(next() % count));
  }

  // Each order of magnitude up to `max` is about as likely as any other.
  constexpr Duration any_scale(Duration max) {
    const auto bits = std::bit_width(static_cast<std::uint64_t>(max.count()));
    const Duration top(max.count() >> below(static_cast<std::uint32_t>(bits)));
    return between((top + Duration(1)) / 2, top);
  }

 private:
  std::uint64_t state_;
};

}  // namespace idemsim
