// A virtual clock for real processes. It stands still until it is set.
//
//   ProcessClock clock(folder);
//   ChildProcess child({{"sleep", "3600"}, clock.environment()}, folder);
//   clock.set(kWallStart + 1h);  // Once it sleeps, this ends the sleep.
#pragma once

#include <cstdint>
#include <optional>

#include "idemsim/live/process/child_process.hpp"
#include "idemsim/live/process/temp_folder.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim::live {

struct ClockPage;

class ProcessClock {
 public:
  // Shows kWallStart. A folder holds one clock.
  explicit ProcessClock(const TempFolder& folder);
  ProcessClock(const ProcessClock&) = delete;
  ProcessClock& operator=(const ProcessClock&) = delete;
  ~ProcessClock();

  // What puts a program and its descendants on this clock.
  [[nodiscard]] const Environment& environment() const { return environment_; }
  // False if no program has loaded the library, as a static one cannot.
  [[nodiscard]] bool attached() const;

  // Sets the wall clock. A step forward is also time that passes for timers; a step back is not.
  void set(WallTime now);
  // Lets time pass for timers, and sets the wall clock apart from that. The waits that are due
  // have been signalled on return, and end soon after. Returns whether there were any.
  bool advance(Duration elapsed, WallTime now);

  [[nodiscard]] WallTime wall() const;
  // All the time that has passed for timers.
  [[nodiscard]] Duration uptime() const;
  // How much more must pass for the first timed wait to end.
  [[nodiscard]] std::optional<Duration> next_wake() const;
  // How often the time was read. It shows a program that spins until the time changes.
  [[nodiscard]] std::uint64_t reads() const;

  // From now on getrandom(), /dev/urandom and the like give bytes drawn from `seed`.
  void seed_randomness(std::uint64_t seed);

 private:
  Environment environment_;
  ClockPage* page_;
};

}  // namespace idemsim::live
