#include "idemsim/sim/event_queue.hpp"

#include <algorithm>

namespace idemsim {

Time EventQueue::next_in_later_words() const {
  if (occupied_words_ == 0) return kNever;
  const std::size_t current = slot_of(now_);
  // The current word comes last: what it still holds is a whole turn of the wheel away.
  const std::size_t first = (current / 64 + 1) % 64;
  const auto skipped = std::countr_zero(std::rotr(occupied_words_, static_cast<int>(first)));
  const std::size_t word = (first + static_cast<std::size_t>(skipped)) % 64;
  const std::size_t slot = word * 64 + static_cast<std::size_t>(std::countr_zero(occupied_[word]));
  return now_ + Duration((slot - current) % kSlots);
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
  for (; occupied_words_ != 0; occupied_words_ &= occupied_words_ - 1) {
    const auto word = static_cast<std::size_t>(std::countr_zero(occupied_words_));
    for (std::uint64_t& bits = occupied_[word]; bits != 0; bits &= bits - 1) {
      slots_[word * 64 + static_cast<std::size_t>(std::countr_zero(bits))].clear();
    }
  }
  far_.clear();
  far_time_ = kNever;
  now_ = Time();
}

}  // namespace idemsim
