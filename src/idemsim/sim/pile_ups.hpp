// Behind a fault of two minutes, thirty retries can pile up that then all take the same steps. A
// second fault at each of them, ending after each of them, multiplies an exhaustive search many
// times. Two are enough to race, so only the first two to take a step count.
#pragma once

#include <array>
#include <cstdint>

#include "idemsim/sim/site.hpp"

namespace idemsim {

class PileUps {
 public:
  // When a fault begins or ends, or a lease expires, the same step may have another outcome.
  void forget() { ++era_; }

  // Whether the site's actor is one of its operation's first two to meet this aspect of its action.
  // A collision forgets an entry, which only makes the search try more.
  bool is_among_first(const Site& site, std::uint64_t aspect) {
    const ActorId actor = site.actor->id;
    const std::uint64_t key =
        mix(std::uint64_t{raw(site.actor->operation)} << 32 | site.action, aspect);
    Entry& entry = entries_[key % entries_.size()];
    if (entry.key != key || entry.era != era_) entry = {key, era_, actor, actor};
    if (entry.second == entry.first) entry.second = actor;
    return actor == entry.first || actor == entry.second;
  }

 private:
  struct Entry {
    std::uint64_t key;
    std::uint64_t era;
    ActorId first;
    ActorId second;
  };

  std::uint64_t era_ = 0;
  std::array<Entry, 1024> entries_{};
};

}  // namespace idemsim
