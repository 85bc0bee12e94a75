// One thing that a store holds, in words, for traces and diagrams.
#pragma once

#include <optional>
#include <string>

#include "idemsim/sim/time.hpp"

namespace idemsim {

struct StateEntry {
  std::string name;   // A Redis key, or a table and a row: "payments #1".
  std::string value;  // "a1", "{field: 1}" or "id=1 order_id='order-1'".
  std::string lock;   // Empty, or why others must wait: "locked", "uncommitted".
  std::optional<WallTime> expires;

  bool operator==(const StateEntry&) const = default;
};

}  // namespace idemsim
