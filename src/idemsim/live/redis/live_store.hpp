// A redis::Store over real, private redis-server processes, on virtual time.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "idemsim/models/redis/store.hpp"

namespace idemsim::live {

// `kept_writes` lists the counts that each run will pass to keep_writes(), in order, so that a
// replica can be cut off at each of those writes and promoted later. Any other count is refused.
// Replies have only the types of RESP2.
std::unique_ptr<redis::Store> make_redis_store(Arena& arena,
                                               std::vector<std::size_t> kept_writes = {});

}  // namespace idemsim::live
