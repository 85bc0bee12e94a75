// When to move a process's clock. A JVM's timers tick ten times a second and a run lasts an hour,
// so after a few wake-ups that led to nothing, timers are run late and in batches, as a busy
// machine might run them. A process is always caught up just before a lease or the run ends.
#pragma once

#include <cstdint>

#include "idemsim/sim/time.hpp"

namespace idemsim::live {

class WakeSchedule {
 public:
  // The process has had to do with a request.
  void active(Time now) {
    last_active_ = now;
    idle_wakes_ = 0;
  }
  void woke() { ++idle_wakes_; }

  struct Outlook {
    Time now;
    Time first_timer;
    bool has_work;  // An open request or charge.
    Time next_expiry;
    Time run_ends;  // At the earliest.
  };
  [[nodiscard]] Time next(const Outlook& outlook) const;

 private:
  Time last_active_{};
  std::uint32_t idle_wakes_ = 0;
};

}  // namespace idemsim::live
