#pragma once

#include "idemsim/scenarios/scenario.hpp"

namespace idemsim {

// The business code that a scenario file's `[effect]` describes. Throws InputError.
Effect effect_from(const EffectDefinition& definition);

}  // namespace idemsim
