// The JSON that check, replay and merge print. docs/files.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "idemsim/reports/results.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

Json to_json(const CheckResult& result);
Json to_json(const Violation& violation);

// All that a merge needs of one shard's result. Throws InputError.
CheckResult read_shard(std::string_view text, const std::string& file);

}  // namespace idemsim
