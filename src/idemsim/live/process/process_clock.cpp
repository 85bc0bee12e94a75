#include "idemsim/live/process/process_clock.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <span>

#include <fcntl.h>
#include <sys/mman.h>

#include "idemsim/live/clock/clock_page.hpp"
#include "idemsim/sim/embedded_file.hpp"

namespace idemsim {
std::span<const EmbeddedFile> clock_library_files();
}

namespace idemsim::live {
namespace {

// Some runtimes take a monotonic time of zero to mean "not set".
constexpr Duration kFirstUptime = std::chrono::hours{1};

ClockPage* create_page(const std::filesystem::path& path) {
  const Descriptor file(checked(open(path.c_str(), O_RDWR | O_CLOEXEC), "open"));
  void* memory =
      mmap(nullptr, sizeof(ClockPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  checked(memory == MAP_FAILED ? -1 : 0, "mmap");
  auto* page = new (memory) ClockPage{.uptime{kFirstUptime}, .wall{kWallStart.time_since_epoch()}};

  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  for (Waiter& waiter : page->waiters) pthread_mutex_init(&waiter.owner, &attributes);
  pthread_mutexattr_destroy(&attributes);
  return page;
}

std::span<Waiter> waiters_of(ClockPage& page) {
  return {page.waiters, std::min(page.waiters_used.load(), ClockPage::kWaitersMax)};
}

// Clears the entry if its thread has died.
bool still_waits(Waiter& waiter) {
  if (!waiter.try_claim()) return true;
  waiter.release();
  return false;
}

// The waiter may end its wait and list another meanwhile. That one is left alone.
bool wake_if_due(Waiter& waiter, Micros uptime) {
  Micros deadline = waiter.deadline;
  if (deadline > uptime || !still_waits(waiter) ||
      !waiter.deadline.compare_exchange_strong(deadline, kNoDeadline)) {
    return false;
  }
  waiter.real_timeout = {};
  tgkill(waiter.process, waiter.thread, waiter.is_alarm ? SIGALRM : kWakeSignal);
  return true;
}

}  // namespace

ProcessClock::ProcessClock(const TempFolder& folder) {
  const EmbeddedFile& library = clock_library_files().front();
  std::string preload = folder.write(library.name, library.contents);
  if (const char* others = std::getenv("LD_PRELOAD")) preload += std::string(":") + others;
  const auto page_file = folder.write("clock", std::string(sizeof(ClockPage), '\0'));
  environment_ = {{"LD_PRELOAD", preload}, {kClockVariable, page_file}};
  page_ = create_page(page_file);
}

ProcessClock::~ProcessClock() { munmap(page_, sizeof(ClockPage)); }

bool ProcessClock::attached() const { return page_->attached; }

void ProcessClock::set(WallTime now) { advance(std::max(now - wall(), Duration{0}), now); }

bool ProcessClock::advance(Duration elapsed, WallTime now) {
  const Micros uptime = page_->uptime.load() + elapsed;
  page_->wall = now.time_since_epoch();
  page_->uptime = uptime;
  bool woke = false;
  for (Waiter& waiter : waiters_of(*page_)) woke |= wake_if_due(waiter, uptime);
  return woke;
}

WallTime ProcessClock::wall() const {
  return WallTime{std::chrono::floor<Duration>(page_->wall.load())};
}

Duration ProcessClock::uptime() const {
  return std::chrono::floor<Duration>(page_->uptime.load()) - kFirstUptime;
}

std::optional<Duration> ProcessClock::next_wake() const {
  Micros first = kNoDeadline;
  for (Waiter& waiter : waiters_of(*page_)) {
    const Micros deadline = waiter.deadline;
    if (deadline < first && still_waits(waiter)) first = deadline;
  }
  if (first == kNoDeadline) return std::nullopt;
  return std::chrono::ceil<Duration>(std::max(first - page_->uptime.load(), Micros{0}));
}

std::uint64_t ProcessClock::reads() const { return page_->reads; }

void ProcessClock::seed_randomness(std::uint64_t seed) {
  page_->seed = seed;
  page_->draws = 0;
  page_->seeded = true;
}

}  // namespace idemsim::live
