// Redisson 3.17.6's RLock, as its client behaves, with scripts of our own.
//
// The lock is a hash whose one field names a thread and counts its holds. A script whose reply does
// not come is sent again, so an acquire can count twice and an unlock can find itself already done.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "idemsim/models/context.hpp"

namespace idemsim {

// The code of the failure that a stray unlock gives.
inline constexpr std::string_view kIllegalMonitorState = "IllegalMonitorStateException";

struct Lease {
  // The lock expires after this long, whatever its holder is doing.
  static Lease fixed(Duration length) { return Lease(length, false); }
  // A timer in the holder's process renews the lock after each third of this.
  static Lease watchdog(Duration length = std::chrono::seconds(30)) { return Lease(length, true); }

  Duration length;
  bool renewed;

 private:
  Lease(Duration duration, bool by_watchdog) : length(duration), renewed(by_watchdog) {}
};

class RedissonLock {
 public:
  RedissonLock(Context& ctx, std::string name, Lease lease);

  // Waits without limit.
  Task<> lock();
  Task<bool> try_lock(Duration wait = Duration(0));
  // Fails with kIllegalMonitorState unless this thread holds the lock.
  Task<> unlock();

  // By anyone.
  Task<bool> is_locked();
  Task<bool> is_held_by_current_thread();

 private:
  // Nothing if it was acquired, or else how long the holder still has.
  Task<std::optional<Duration>> try_acquire();

  Context& ctx_;
  std::string name_;
  std::string owner_;
  Lease lease_;
  Job watchdog_;
  std::uint32_t holds_ = 0;
};

}  // namespace idemsim
