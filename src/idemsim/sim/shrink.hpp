// Makes a failing plan simpler while the same property fails. Simpler means fewer faults, then
// fewer operations, then plainer variants, then shorter and rounder durations.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "idemsim/sim/simulator.hpp"

namespace idemsim {

struct ShrinkLimits {
  std::uint32_t runs = 2'000;
  std::uint64_t messages = 5'000'000;
};

// Nothing if the plan does not fail in the first place.
std::optional<Plan> shrink(Simulator& simulator, const Plan& plan, std::string_view property,
                           const FaultSpecs& specs, std::uint32_t operations, ShrinkLimits limits);

}  // namespace idemsim
