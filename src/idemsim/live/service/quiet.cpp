#include "idemsim/live/service/quiet.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fcntl.h>

namespace idemsim::live {
namespace {

constexpr char kThreadGone = '\0';

// What follows the last `separator` in the first few bytes of a file of /proc.
std::string last_field(const Descriptor& file, std::string_view separator) {
  std::array<char, 64> bytes{};
  const ssize_t size = pread(file.get(), bytes.data(), bytes.size(), 0);
  const std::string_view text(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  const std::size_t at = text.rfind(separator);
  return std::string(at == std::string_view::npos ? "" : text.substr(at + separator.size(), 8));
}

// The file begins "4021 (node) S 4020".
char thread_state(const Descriptor& stat) { return last_field(stat, ") ")[0]; }

bool is_at_rest(char state) { return state == 'S' || state == 'Z'; }

}  // namespace

QuietProbe::QuietProbe(const ChildProcess& child)
    : child_(child), load_(checked(open("/proc/loadavg", O_RDONLY | O_CLOEXEC), "/proc/loadavg")) {}

std::string QuietProbe::newest_id() const { return last_field(load_, " "); }

void QuietProbe::list_threads() {
  newest_id_ = newest_id();
  threads_.clear();
  clocks_.clear();
  for (const pid_t process : child_.processes()) {
    clockid_t clock{};
    if (clock_getcpuclockid(process, &clock) == 0) clocks_.push_back(clock);
    for (const auto& thread : threads_of(process)) {
      const int stat = open((thread / "stat").c_str(), O_RDONLY | O_CLOEXEC);
      // A thread that has just ended is noticed by the look that follows.
      if (errno != ENOENT && errno != ESRCH) checked(stat, thread.c_str());
      threads_.emplace_back(stat);
    }
  }
}

std::chrono::nanoseconds QuietProbe::processor_time() const {
  std::chrono::nanoseconds total{};
  for (const clockid_t clock : clocks_) {
    timespec time{};
    clock_gettime(clock, &time);
    total += std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
  }
  return total;
}

void QuietProbe::expect_activity() {
  std::string newest = newest_id();
  if (newest != newest_id_ && processor_time() == quiet_at_) newest_id_ = std::move(newest);
}

bool QuietProbe::surely_busy() const {
  return !threads_.empty() && thread_state(threads_.front()) == 'R';
}

// A thread that was seen asleep may be woken by one that goes to sleep before its turn comes. That
// one then has used processor time. A thread that is new has changed the machine's newest id.
bool QuietProbe::quiet() {
  if (threads_.empty() || newest_id() != newest_id_) list_threads();
  const auto before = processor_time();
  quiet_at_.reset();
  // Zombies alone are a process that has exited, and whose status is still to come.
  bool any_sleeps = false;
  for (auto thread = threads_.begin(); thread != threads_.end(); ++thread) {
    const char state = thread_state(*thread);
    any_sleeps |= state == 'S';
    if (is_at_rest(state)) continue;
    std::rotate(threads_.begin(), thread, thread + 1);
    if (state == kThreadGone) list_threads();
    return false;
  }
  if (!any_sleeps || processor_time() != before || newest_id() != newest_id_) return false;
  quiet_at_ = before;
  return true;
}

}  // namespace idemsim::live
