// The library that idemsim preloads into a real process to put it on the virtual clock. It
// replaces libc's clock reads, timed waits and sources of randomness. It cannot reach static
// programs, system calls made without libc, timerfd, timer_create or socket timeouts.
#pragma once

#include <atomic>
#include <csignal>
#include <optional>

#include <dlfcn.h>

#include "idemsim/live/clock/clock_page.hpp"

#define IDEMSIM_REPLACES extern "C" __attribute__((visibility("default")))
// libc's own version of a function that this library replaces.
#define IDEMSIM_REAL(name) idemsim::live::real_function<&::name>(#name)

namespace idemsim::live {

template <auto Replacement>
auto real_function(const char* name) {
  static constinit std::atomic<void*> address;
  if (address == nullptr) address = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(Replacement)>(address.load());
}

ClockPage& page();

// Nothing for a clock that stays real, such as CPU time.
std::optional<Micros> read_clock(clockid_t clock);

// The uptime at which a wait ends.
Micros deadline_after(const timespec& timeout);
Micros deadline_at(clockid_t clock, const timespec& time);
timespec to_timespec(Micros time);

// A free entry of the page, now owned by the calling thread.
Waiter& claim_waiter();

long virtual_futex_wait(long address, long operation, long value, const timespec& timeout,
                        long mask);

}  // namespace idemsim::live
