// The built-in strategies. Each has a file of its own, and a namespace named after it.
#pragma once

#include <vector>

#include "idemsim/models/strategy.hpp"

namespace idemsim {

const std::vector<Strategy>& builtin_strategies();

// clang-format off
namespace none { Strategy strategy(); }
namespace lock_only { Strategy strategy(); }
namespace check_insert { Strategy strategy(); }
namespace lock_check_update { Strategy strategy(); }
namespace not_repeat_submit { Strategy strategy(); }
namespace lock_cache { Strategy strategy(); }
namespace watchdog_cache { Strategy strategy(); }
namespace redlock_cache { Strategy strategy(); }
namespace token_delete_first { Strategy strategy(); }
namespace token_delete_last { Strategy strategy(); }
namespace token_replay { Strategy strategy(); }
namespace dedupe_table { Strategy strategy(); }
namespace dedupe_replay { Strategy strategy(); }
namespace status_read_write { Strategy strategy(); }
namespace status_cas { Strategy strategy(); }
namespace setnx_marker { Strategy strategy(); }
namespace fence_write { Strategy strategy(); }
namespace fence_claim { Strategy strategy(); }
namespace powertools { Strategy strategy(); }
namespace atomic_phases { Strategy strategy(); }
namespace outbox { Strategy strategy(); }
namespace idempotency_key { Strategy strategy(); }
// clang-format on

}  // namespace idemsim
