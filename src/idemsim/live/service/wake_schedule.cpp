#include "idemsim/live/service/wake_schedule.hpp"

#include <algorithm>

namespace idemsim::live {
namespace {

constexpr std::uint32_t kBackgroundStepsMax = 32;
// Time enough for a renewal to reach Redis.
constexpr Duration kCatchUp{100};

}  // namespace

void WakeSchedule::worked(Time now) {
  last_active_ = now;
  idle_wakes_ = background_steps_ = 0;
}

void WakeSchedule::stepped_in_background(Time now) {
  if (++background_steps_ > kBackgroundStepsMax) return;
  last_active_ = now;
  idle_wakes_ = 0;
}

Time WakeSchedule::next(const Outlook& outlook) const {
  if (idle_wakes_ < (outlook.has_work ? 4 : 1)) return outlook.first_timer;
  const Time now = outlook.now;
  const Duration idle = now - last_active_;
  Time batch = now + (outlook.has_work ? idle / 8 : idle * 15);
  if (outlook.next_expiry != kNever) {
    const Time before = outlook.next_expiry - kCatchUp;
    batch = std::min(batch, before > now ? before : outlook.next_expiry + Duration{1});
  }
  const Time last_chance = outlook.run_ends - (outlook.run_ends - last_active_) / 8;
  if (last_chance > now) {
    batch = std::min(batch, last_chance);
  } else if (outlook.has_work || background_steps_ > 0) {
    batch = std::min(batch, now + (outlook.run_ends - now) / 2);
  }
  return std::max(outlook.first_timer, batch);
}

}  // namespace idemsim::live
