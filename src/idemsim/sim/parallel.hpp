// Runs numbered units of work on several threads, and takes their results in order, so that the
// outcome does not depend on how many threads there are, even when the work stops early.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace idemsim {

// For a request to stop that a caller need not give.
inline bool is_set(const std::atomic<bool>* flag) { return flag != nullptr && *flag; }

// Called under a lock, in the order of the units. False ends the work: later units are dropped.
using Commit = std::function<bool()>;
// `abandoned` turns true when the result is no longer wanted.
using Worker = std::function<Commit(std::uint64_t unit, const std::atomic<bool>& abandoned)>;

// `make_worker` is called once on each thread; one of them is the caller's. 0 jobs means all
// cores. An exception from a unit is thrown here in that unit's turn.
void run_in_order(std::uint64_t units, std::uint32_t jobs,
                  const std::function<Worker()>& make_worker);

std::uint32_t jobs_or_all_cores(std::uint32_t jobs);

}  // namespace idemsim
