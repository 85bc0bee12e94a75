// Two ways in which a step can repeat earlier ones, so that it is no new site and no new moment.
#pragma once

#include <array>
#include <cstdint>

#include "idemsim/sim/site.hpp"

namespace idemsim {

// Remembers which actors have met a key. Emptying it takes no time, since it is done often.
class Sightings {
 public:
  struct Entry {
    std::uint64_t key;
    std::uint64_t era;
    ActorId first;
    ActorId second;
    bool met_before;
  };

  void forget() { ++era_; }

  // A crowded table forgets some keys, which only makes the search try more.
  Entry& meet(const Site& site, std::uint32_t likeness, std::uint64_t aspect) {
    constexpr std::uint64_t kProbesMax = 4;
    const std::uint64_t key =
        mix(std::uint64_t{raw(site.actor->operation)} << 32 | likeness, aspect);
    Entry* entry = nullptr;
    for (std::uint64_t probe = 0; probe < kProbesMax; ++probe) {
      entry = &entries_[(key + probe) % entries_.size()];
      if (entry->era != era_ || entry->key == key) break;
    }
    entry->met_before = entry->era == era_ && entry->key == key;
    if (!entry->met_before) *entry = {key, era_, site.actor->id, site.actor->id, false};
    return *entry;
  }

 private:
  std::uint64_t era_ = 1;
  std::array<Entry, 1024> entries_{};
};

// A poll takes the same step again and again, and while nothing changes only the first is new.
class Polls {
 public:
  void forget() { sightings_.forget(); }

  bool repeats(const Site& site, std::uint64_t aspect) {
    return sightings_.meet(site, site.situation, aspect).met_before;
  }

 private:
  Sightings sightings_;
};

// Behind a fault of two minutes, thirty retries can pile up that then all take the same steps. A
// second fault at each of them, ending after each of them, multiplies an exhaustive search many
// times. Two are enough to race, so only the first two to take a step count.
class PileUps {
 public:
  // When a fault begins or ends, or a lease expires, the same step may have another outcome.
  void forget() { sightings_.forget(); }

  // Whether the site's actor is one of its operation's first two to meet this aspect of its action.
  bool is_among_first(const Site& site, std::uint64_t aspect) {
    const ActorId actor = site.actor->id;
    Sightings::Entry& entry = sightings_.meet(site, site.action, aspect);
    if (entry.second == entry.first) entry.second = actor;
    return actor == entry.first || actor == entry.second;
  }

 private:
  Sightings sightings_;
};

}  // namespace idemsim
