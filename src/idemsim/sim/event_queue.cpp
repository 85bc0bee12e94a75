#include "idemsim/sim/event_queue.hpp"

#include <algorithm>

namespace idemsim {

Time EventQueue::next_in_later_words() const {
  const std::size_t current = slot_of(now_);
  // The current word comes last: what it still holds is a whole turn of the wheel away.
  for (std::size_t ahead = 1; ahead <= occupied_.size(); ++ahead) {
    const std::size_t word = (current / 64 + ahead) % occupied_.size();
    if (occupied_[word] == 0) continue;
    const std::size_t slot =
        word * 64 + static_cast<std::size_t>(std::countr_zero(occupied_[word]));
    return now_ + Duration((slot - current) % kSlots);
  }
  return kNever;
}

void EventQueue::schedule_far(Time at, Event& event) {
  far_.push_back({at, far_count_++, &event});
  std::push_heap(far_.begin(), far_.end());
  far_time_ = far_.front().at;
}

Event& EventQueue::take_far() {
  std::pop_heap(far_.begin(), far_.end());
  Event& event = *far_.back().event;
  far_.pop_back();
  far_time_ = far_.empty() ? kNever : far_.front().at;
  return event;
}

void EventQueue::reset() {
  for (std::size_t word = 0; word < occupied_.size(); ++word) {
    for (std::uint64_t& bits = occupied_[word]; bits != 0; bits &= bits - 1) {
      slots_[word * 64 + static_cast<std::size_t>(std::countr_zero(bits))].clear();
    }
  }
  far_.clear();
  far_time_ = kNever;
  now_ = Time();
}

}  // namespace idemsim
