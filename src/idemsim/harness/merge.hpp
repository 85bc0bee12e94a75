#pragma once

#include <string>
#include <vector>

#include "idemsim/reports/results.hpp"

namespace idemsim {

// Joins the JSON results of a search's shards into what one process would have found. Throws
// InputError for missing, repeated or mismatched shards.
CheckResult merge(const std::vector<std::string>& files);

}  // namespace idemsim
