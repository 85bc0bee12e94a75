// When to move a process's clock. A JVM's timers tick ten times a second and a run lasts an hour,
// so once wake-ups lead to nothing, timers are run late and in batches, as a busy machine might run
// them. None is skipped, and a process is caught up just before a lease or the run ends.
#pragma once

#include <cstdint>

#include "idemsim/sim/time.hpp"

namespace idemsim::live {

class WakeSchedule {
 public:
  // The process got a request, or took a step for one, or charged.
  void worked(Time now);
  // It called Redis with no request open. Only the first few such steps count, as a poller's never
  // end.
  void stepped_in_background(Time now);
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
  std::uint32_t background_steps_ = 0;
};

}  // namespace idemsim::live
