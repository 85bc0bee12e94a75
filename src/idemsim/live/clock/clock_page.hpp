// The memory that idemsim shares with the processes on one virtual clock. They read the time from
// it and list their timed waits in it. idemsim moves the time and signals the waits that are due.
#pragma once

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <ctime>

#include <pthread.h>
#include <sys/types.h>

namespace idemsim::live {

using Micros = std::chrono::microseconds;

// Names the file that holds the page.
inline constexpr const char* kClockVariable = "IDEMSIM_CLOCK";
// A real-time signal away from both ends of the range, where runtimes take theirs.
inline constexpr int kWakeSignal = 49;
inline constexpr Micros kNoDeadline = Micros::max();

struct Waiter {
  // Robust, so that the kernel frees it when its thread dies and no reused id is ever signalled.
  pthread_mutex_t owner;
  std::atomic<Micros> deadline{kNoDeadline};  // In uptime.
  pid_t process;
  pid_t thread;
  bool is_alarm;  // Wants SIGALRM.
  // The real timeout of a wait on a futex. glibc resumes such a wait after a signal and reads the
  // timeout again, so zeroing it before the signal ends the wait.
  timespec real_timeout;

  bool try_claim() {
    const int result = pthread_mutex_trylock(&owner);
    if (result == EOWNERDEAD) pthread_mutex_consistent(&owner);
    return result == 0 || result == EOWNERDEAD;
  }
  void release() {
    deadline = kNoDeadline;
    pthread_mutex_unlock(&owner);
  }
};

struct ClockPage {
  static constexpr std::uint32_t kWaitersMax = 2048;

  std::atomic<Micros> uptime;  // The monotonic clocks.
  std::atomic<Micros> wall;
  std::atomic<bool> attached;  // Some process has loaded the library.
  std::atomic<std::uint64_t> reads;
  std::atomic<bool> seeded;
  std::atomic<std::uint64_t> seed;
  std::atomic<std::uint64_t> draws;
  std::atomic<std::uint32_t> waiters_used;  // None past this index has ever been claimed.
  Waiter waiters[kWaitersMax];
};

}  // namespace idemsim::live
