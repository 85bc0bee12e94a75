// A timed wait becomes an endless one that is listed in the clock's page. idemsim ends it with a
// signal once it is due.
#include <algorithm>

#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "idemsim/live/clock/preload.hpp"

namespace idemsim::live {
namespace {

constexpr timespec kFarFuture{.tv_sec = 4'000'000'000};
constexpr timespec kAtOnce{};

constinit thread_local volatile std::sig_atomic_t woken = 0;

[[gnu::constructor]] void handle_wake_signal() {
  struct sigaction action{};
  action.sa_handler = [](int) { woken = 1; };
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(kWakeSignal, &action, nullptr);
}

timespec from_milliseconds(int count) { return to_timespec(std::chrono::milliseconds{count}); }

timespec time_left(Micros deadline) {
  return to_timespec(std::max(deadline - page().uptime.load(), Micros{0}));
}

// Lists one wait for as long as it lasts.
class ListedWait {
 public:
  // `how` blocks or unblocks the wake signal meanwhile.
  ListedWait(Micros deadline, int how) : waiter_(claim_waiter()), deadline_(deadline) {
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, kWakeSignal);
    pthread_sigmask(how, &wake, &mask_);
    waiter_.deadline = deadline;
  }
  ListedWait(const ListedWait&) = delete;
  ListedWait& operator=(const ListedWait&) = delete;
  ~ListedWait() {
    const int error = errno;
    waiter_.release();
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    errno = error;
  }

  [[nodiscard]] bool due() const { return page().uptime.load() >= deadline_; }
  [[nodiscard]] const sigset_t& callers_mask() const { return mask_; }
  [[nodiscard]] const timespec* real_timeout() const {
    waiter_.real_timeout = kFarFuture;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return due() ? &kAtOnce : &waiter_.real_timeout;
  }

 private:
  Waiter& waiter_;
  Micros deadline_;
  sigset_t mask_{};
};

// `call(block, mask)` is a system call that takes a signal mask, so no wake-up can slip past it.
template <class Call>
int wait_for_files(Micros deadline, const sigset_t* mask, Call call) {
  if (deadline <= page().uptime.load()) return call(false, mask);
  const ListedWait wait(deadline, SIG_BLOCK);
  sigset_t wakeable = mask != nullptr ? *mask : wait.callers_mask();
  sigdelset(&wakeable, kWakeSignal);
  while (true) {
    woken = 0;
    const int result = call(!wait.due(), &wakeable);
    if (result >= 0 || errno != EINTR || woken == 0) return result;
  }
}

// `call(timeout)` waits on a futex until that time on the real monotonic clock.
template <class Call>
auto wait_for_futex(Micros deadline, Call call) {
  const ListedWait wait(deadline, SIG_UNBLOCK);
  while (true) {
    woken = 0;
    const auto result = call(wait.real_timeout());
    // A wake-up that was meant for the entry's previous wait.
    const bool timed_out = result == ETIMEDOUT || (result < 0 && errno == ETIMEDOUT);
    if (timed_out && !wait.due()) continue;
    if (result >= 0 || errno != EINTR || woken == 0) return result;
  }
}

int poll_until(Micros deadline, pollfd* files, nfds_t count, const sigset_t* mask) {
  return wait_for_files(deadline, mask, [&](bool block, const sigset_t* wakeable) {
    return IDEMSIM_REAL(ppoll)(files, count, block ? nullptr : &kAtOnce, wakeable);
  });
}

// The JVM naps for up to a millisecond while it waits for its own threads. Such a nap only yields,
// or garbage collections would take virtual time. A thread that keeps napping wants time to pass.
bool yields_instead(const timespec& length) {
  constexpr std::chrono::milliseconds kBreak{100};
  constexpr std::chrono::seconds kNappingMax{1};
  // In real time, since that is what the other threads need.
  static constinit thread_local std::chrono::nanoseconds first_nap{};
  static constinit thread_local std::chrono::nanoseconds last_nap{};
  if (length.tv_sec != 0 || length.tv_nsec > 1'000'000) return false;
  if (last_nap - first_nap > kNappingMax) return false;
  timespec real{};
  IDEMSIM_REAL(clock_gettime)(CLOCK_MONOTONIC, &real);
  const auto now = std::chrono::seconds{real.tv_sec} + std::chrono::nanoseconds{real.tv_nsec};
  if (now - last_nap > kBreak) first_nap = now;
  last_nap = now;
  return sched_yield() == 0;
}

// No function tells a condition's clock, and glibc moves the bit that holds it, even in patch
// releases. It is the one bit that is set in a new condition on the monotonic clock.
clockid_t clock_of(const pthread_cond_t& condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t monotonic;
  pthread_cond_init(&monotonic, &attributes);
  for (std::size_t byte = 0; byte < sizeof condition; ++byte) {
    if ((monotonic.__size[byte] & condition.__size[byte]) != 0) return CLOCK_MONOTONIC;
  }
  return CLOCK_REALTIME;
}

// The calling thread's alarm. A forked child has none.
Waiter& alarm_waiter() {
  static constinit thread_local Waiter* waiter = nullptr;
  static constinit thread_local pid_t process = 0;
  if (waiter == nullptr || process != getpid()) {
    process = getpid();
    waiter = &claim_waiter();
    waiter->is_alarm = true;
  }
  return *waiter;
}

}  // namespace

long virtual_futex_wait(long address, long operation, long value, const timespec& timeout,
                        long mask) {
  const bool relative = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
  const clockid_t clock =
      (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const Micros deadline = relative ? deadline_after(timeout) : deadline_at(clock, timeout);
  return wait_for_futex(deadline, [&](const timespec* real_timeout) {
    return IDEMSIM_REAL(syscall)(SYS_futex, address,
                                 FUTEX_WAIT_BITSET | (operation & FUTEX_PRIVATE_FLAG), value,
                                 real_timeout, nullptr, relative ? FUTEX_BITSET_MATCH_ANY : mask);
  });
}

// libc's headers give these parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

IDEMSIM_REPLACES int ppoll(pollfd* files, nfds_t count, const timespec* timeout,
                           const sigset_t* mask) {
  if (timeout == nullptr) return IDEMSIM_REAL(ppoll)(files, count, timeout, mask);
  return poll_until(deadline_after(*timeout), files, count, mask);
}

IDEMSIM_REPLACES int poll(pollfd* files, nfds_t count, int timeout) {
  if (timeout <= 0) return IDEMSIM_REAL(poll)(files, count, timeout);
  return poll_until(deadline_after(from_milliseconds(timeout)), files, count, nullptr);
}

// What programs built with _FORTIFY_SOURCE call.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
IDEMSIM_REPLACES int __poll_chk(pollfd* files, nfds_t count, int timeout, size_t /*size*/) {
  return poll(files, count, timeout);
}

IDEMSIM_REPLACES int epoll_pwait(int epoll, epoll_event* events, int count, int timeout,
                                 const sigset_t* mask) {
  const auto real = IDEMSIM_REAL(epoll_pwait);
  if (timeout <= 0) return real(epoll, events, count, timeout, mask);
  return wait_for_files(deadline_after(from_milliseconds(timeout)), mask,
                        [&](bool block, const sigset_t* wakeable) {
                          return real(epoll, events, count, block ? -1 : 0, wakeable);
                        });
}

IDEMSIM_REPLACES int epoll_wait(int epoll, epoll_event* events, int count, int timeout) {
  return epoll_pwait(epoll, events, count, timeout, nullptr);
}

IDEMSIM_REPLACES int pselect(int count, fd_set* reads, fd_set* writes, fd_set* errors,
                             const timespec* timeout, const sigset_t* mask) {
  const auto real = IDEMSIM_REAL(pselect);
  if (timeout == nullptr) return real(count, reads, writes, errors, timeout, mask);
  return wait_for_files(deadline_after(*timeout), mask, [&](bool block, const sigset_t* wakeable) {
    return real(count, reads, writes, errors, block ? nullptr : &kAtOnce, wakeable);
  });
}

IDEMSIM_REPLACES int select(int count, fd_set* reads, fd_set* writes, fd_set* errors,
                            timeval* timeout) {
  if (timeout == nullptr) return pselect(count, reads, writes, errors, nullptr, nullptr);
  timespec length;
  TIMEVAL_TO_TIMESPEC(timeout, &length);
  const Micros deadline = deadline_after(length);
  const int result = pselect(count, reads, writes, errors, &length, nullptr);
  const timespec left = time_left(deadline);
  TIMESPEC_TO_TIMEVAL(timeout, &left);
  return result;
}

IDEMSIM_REPLACES int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                                     timespec* left) {
  if (!read_clock(clock)) return IDEMSIM_REAL(clock_nanosleep)(clock, flags, time, left);
  const bool absolute = (flags & TIMER_ABSTIME) != 0;
  const Micros deadline = absolute ? deadline_at(clock, *time) : deadline_after(*time);
  if (poll_until(deadline, nullptr, 0, nullptr) == 0) return 0;
  if (left != nullptr && !absolute) *left = time_left(deadline);
  return errno;
}

IDEMSIM_REPLACES int nanosleep(const timespec* length, timespec* left) {
  if (yields_instead(*length)) return 0;
  return clock_nanosleep(CLOCK_MONOTONIC, 0, length, left) == 0 ? 0 : -1;
}

IDEMSIM_REPLACES int usleep(useconds_t count) {
  const timespec length = to_timespec(Micros{count});
  return nanosleep(&length, nullptr);
}

IDEMSIM_REPLACES unsigned sleep(unsigned seconds) {
  timespec length{.tv_sec = seconds};
  return nanosleep(&length, &length) == 0 ? 0 : static_cast<unsigned>(length.tv_sec);
}

IDEMSIM_REPLACES int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            clockid_t clock, const timespec* time) {
  return wait_for_futex(deadline_at(clock, *time), [&](const timespec* timeout) {
    return IDEMSIM_REAL(pthread_cond_clockwait)(condition, mutex, CLOCK_MONOTONIC, timeout);
  });
}

IDEMSIM_REPLACES int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            const timespec* time) {
  return pthread_cond_clockwait(condition, mutex, clock_of(*condition), time);
}

IDEMSIM_REPLACES int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  return wait_for_futex(deadline_at(clock, *time), [&](const timespec* timeout) {
    return IDEMSIM_REAL(sem_clockwait)(semaphore, CLOCK_MONOTONIC, timeout);
  });
}

IDEMSIM_REPLACES int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

// PostgreSQL's timeouts. A repeating timer stays real.
IDEMSIM_REPLACES int setitimer(int which, const itimerval* timer, itimerval* previous) noexcept {
  if (which != ITIMER_REAL || timer == nullptr || timerisset(&timer->it_interval)) {
    return IDEMSIM_REAL(setitimer)(which, timer, previous);
  }
  timespec length;
  TIMEVAL_TO_TIMESPEC(&timer->it_value, &length);
  const Micros replaced = alarm_waiter().deadline.exchange(
      timerisset(&timer->it_value) ? deadline_after(length) : kNoDeadline);
  if (previous != nullptr) {
    const timespec left = replaced == kNoDeadline ? kAtOnce : time_left(replaced);
    *previous = {};
    TIMESPEC_TO_TIMEVAL(&previous->it_value, &left);
  }
  return 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace idemsim::live
