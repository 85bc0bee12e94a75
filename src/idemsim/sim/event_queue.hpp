// Pending events, by time and then by the order they were scheduled in. The next few seconds are a
// wheel of one slot a millisecond, so a message costs the same however many are in flight.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "idemsim/sim/time.hpp"

namespace idemsim {

class Engine;

// Events live in the arena and are never removed: one that is no longer wanted does nothing.
class Event {
 public:
  virtual void fire(Engine& engine) = 0;

 protected:
  ~Event() = default;

 private:
  friend class EventList;
  Event* next_;
};

class EventList {
 public:
  EventList() = default;
  EventList(const EventList&) = delete;
  EventList& operator=(const EventList&) = delete;

  void push(Event& event) {
    event.next_ = nullptr;
    *tail_ = &event;
    tail_ = &event.next_;
  }

  void clear() {
    head_ = nullptr;
    tail_ = &head_;
  }

  // Events pushed meanwhile wait for the next call. Returns how many fired.
  std::uint32_t fire_all(Engine& engine) {
    Event* event = head_;
    clear();
    std::uint32_t count = 0;
    for (; event != nullptr; ++count) std::exchange(event, event->next_)->fire(engine);
    return count;
  }

 private:
  Event* head_ = nullptr;
  Event** tail_ = &head_;
};

class EventQueue {
 public:
  [[nodiscard]] Time now() const { return now_; }

  [[gnu::always_inline]] void schedule(Duration delay, Event& event) {
    if (delay >= Duration(kSlots)) [[unlikely]] {
      schedule_far(now_ + delay, event);
      return;
    }
    const std::size_t slot = slot_of(now_ + delay);
    slots_[slot].push(event);
    occupied_[slot / 64] |= std::uint64_t{1} << (slot % 64);
  }

  // kNever when nothing is pending.
  [[nodiscard]] Time next_time() const {
    const std::size_t slot = slot_of(now_);
    const std::uint64_t ahead = occupied_[slot / 64] >> (slot % 64);
    const Time near = ahead != 0 ? now_ + Duration(std::countr_zero(ahead)) : next_in_later_words();
    return near < far_time_ ? near : far_time_;
  }

  // Moves to next_time() and fires what is due. Returns how many events that was.
  std::uint32_t fire_at(Time time, Engine& engine) {
    now_ = time;
    if (time == far_time_) [[unlikely]] {
      take_far().fire(engine);
      return 1;
    }
    const std::size_t slot = slot_of(time);
    occupied_[slot / 64] &= ~(std::uint64_t{1} << (slot % 64));
    return slots_[slot].fire_all(engine);
  }

  // `time` is not after next_time().
  void advance_to(Time time) { now_ = time; }
  void reset();

 private:
  static constexpr std::size_t kSlots = 4096;

  struct Far {
    Time at;
    std::uint64_t order;
    Event* event;
    bool operator<(const Far& other) const {
      return at != other.at ? at > other.at : order > other.order;
    }
  };

  static std::size_t slot_of(Time time) {
    return static_cast<std::size_t>(time.time_since_epoch().count()) % kSlots;
  }
  [[nodiscard]] Time next_in_later_words() const;
  void schedule_far(Time at, Event& event);
  Event& take_far();

  Time now_{};
  Time far_time_ = kNever;
  std::array<std::uint64_t, kSlots / 64> occupied_{};
  std::vector<Far> far_;
  std::uint64_t far_count_ = 0;
  std::array<EventList, kSlots> slots_;
};

}  // namespace idemsim
