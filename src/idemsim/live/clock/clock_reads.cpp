#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "idemsim/live/clock/preload.hpp"

namespace idemsim::live {
namespace {

// Runtimes say "for ever" with the largest number they have.
constexpr std::chrono::seconds kTimeMax = std::chrono::years{100'000};

Micros to_micros(const timespec& time) {
  const auto seconds = std::clamp(std::chrono::seconds{time.tv_sec}, -kTimeMax, kTimeMax);
  return seconds + std::chrono::ceil<Micros>(std::chrono::nanoseconds{time.tv_nsec});
}

[[noreturn]] void give_up(const char* why) {
  std::fputs(why, stderr);
  _exit(EXIT_FAILURE);
}

// Allocators read the clock while they start, so this must not allocate.
ClockPage* map_page() {
  const char* path = std::getenv(kClockVariable);
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  void* memory = mmap(nullptr, sizeof(ClockPage), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) give_up("idemsim: cannot open the clock that IDEMSIM_CLOCK names\n");
  close(file);
  return static_cast<ClockPage*>(memory);
}

// Now, since the program may clear its environment later.
[[gnu::constructor]] void attach() { page().attached = true; }

}  // namespace

ClockPage& page() {
  static constinit std::atomic<ClockPage*> mapped;
  if (mapped == nullptr) mapped = map_page();
  return *mapped;
}

std::optional<Micros> read_clock(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI:
      page().reads.fetch_add(1, std::memory_order_relaxed);
      return page().wall.load();
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME:
      page().reads.fetch_add(1, std::memory_order_relaxed);
      return page().uptime.load();
    default:
      return std::nullopt;
  }
}

Micros deadline_after(const timespec& timeout) { return page().uptime.load() + to_micros(timeout); }

Micros deadline_at(clockid_t clock, const timespec& time) {
  if (clock != CLOCK_REALTIME) return to_micros(time);
  return to_micros(time) - page().wall.load() + page().uptime.load();
}

timespec to_timespec(Micros time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {seconds.count(), std::chrono::nanoseconds{time - seconds}.count()};
}

Waiter& claim_waiter() {
  ClockPage& clock = page();
  for (std::uint32_t index = 0; index < ClockPage::kWaitersMax; ++index) {
    Waiter& waiter = clock.waiters[index];
    if (!waiter.try_claim()) continue;
    std::uint32_t used = clock.waiters_used;
    while (used <= index && !clock.waiters_used.compare_exchange_weak(used, index + 1)) {
    }
    waiter.deadline = kNoDeadline;
    waiter.process = getpid();
    waiter.thread = gettid();
    waiter.is_alarm = false;
    return waiter;
  }
  give_up("idemsim: more than 2048 threads are in timed waits\n");
}

// libc's headers give these parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

IDEMSIM_REPLACES int clock_gettime(clockid_t clock, timespec* result) noexcept {
  const auto now = read_clock(clock);
  if (!now) return IDEMSIM_REAL(clock_gettime)(clock, result);
  *result = to_timespec(*now);
  return 0;
}

IDEMSIM_REPLACES int gettimeofday(timeval* result, void* zone) noexcept {
  const timespec now = to_timespec(*read_clock(CLOCK_REALTIME));
  TIMESPEC_TO_TIMEVAL(result, &now);
  if (zone != nullptr) *static_cast<struct timezone*>(zone) = {};
  return 0;
}

IDEMSIM_REPLACES time_t time(time_t* result) noexcept {
  const time_t now = to_timespec(*read_clock(CLOCK_REALTIME)).tv_sec;
  if (result != nullptr) *result = now;
  return now;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace idemsim::live
