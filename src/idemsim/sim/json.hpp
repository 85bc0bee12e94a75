// Not for public headers: users need not have nlohmann-json.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace idemsim {

using Json = nlohmann::ordered_json;

}  // namespace idemsim
