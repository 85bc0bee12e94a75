// Makes keys of what StateKeys has kept. Whatever a key leaves out, the search takes to be alike.
#include <algorithm>
#include <bit>

#include "idemsim/sim/engine.hpp"
#include "idemsim/sim/state_keys.hpp"

namespace idemsim {
namespace {

// Two tasks or messages that are alike can race. A third adds nothing, as with pile-ups.
constexpr std::size_t kAlikeCounted = 2;

// Equal for durations within a factor of two, and for all that a few latencies add up to.
std::uint64_t scale_of(Duration duration) {
  constexpr Duration kGrain{64};
  return std::bit_width(static_cast<std::uint64_t>(std::max(duration, Duration(0)) / kGrain));
}

}  // namespace

StateKey StateKeys::key_of(const Offer& offer) {
  if (blind_) return StateKey::kUnique;
  const Task* task = find(offer.site.actor);
  std::uint64_t key = mix(state(offer.site.actor), task != nullptr ? with_neighbours(*task) : 0);
  if (task == nullptr && by_history()) key = mix(key, sender_history_);
  key = mix(mix(key, raw(offer.site.actor->operation)), offer.site.action);
  return StateKey{mix(mix(mix(key, raw(offer.kind)), raw(offer.point)), offer.choices)};
}

// It is the state without that fault, so a delay, a stall and a partition can all lead to one.
StateKey StateKeys::key_of_end(std::size_t fault) {
  if (blind_) return StateKey::kUnique;
  ending_ = engine_->faults.strikes()[fault];
  const StateKey key{state(last_seen_by_store_)};
  ending_ = nullptr;
  return key;
}

std::uint64_t StateKeys::victim_of(const Offer& offer) {
  const Task* task = find(offer.site.actor);
  if (task == nullptr) return offer.site.action;
  return by_history() ? history_of(task) : task->step;
}

std::uint64_t StateKeys::state(const Actor* acting) {
  std::uint64_t hash = mix(stores(), engine_->faults.strikes().size());
  hash = mix(hash, tasks(acting));
  hash = mix(hash, messages());
  hash = mix(hash, open_faults());
  return mix(hash, outcome());
}

std::uint64_t StateKeys::stores() const {
  std::uint64_t sum = 0;
  for (const std::uint64_t part : by_history() ? store_histories_ : writes_) sum += mix(part);
  if (!by_history()) return mix(sum, writes_.empty() ? 0 : writes_.back());
  // A lease that is a timestamp in a row runs out with no write and no deadline to show it.
  sum = mix(sum, scale_of(engine_->now() - last_write_));
  const Time deadline = engine_->next_deadline();
  return deadline == kNever ? sum : mix(sum, scale_of(deadline - engine_->now()));
}

std::uint64_t StateKeys::tasks(const Actor* acting) {
  const auto is_struck = [&](const Task& task) {
    return std::ranges::any_of(
        holds_, [&](const Strike* hold) { return hold->offer.site.actor == task.actor; });
  };
  for (const Task& task : tasks_) {
    const bool told_apart = by_history() || task.actor == acting || is_struck(task);
    parts_.push_back(told_apart ? describe(task) : 0);
  }
  return take_parts(by_history() ? kAlikeCounted : 1);
}

// Servers are alike, but a fault that strikes one strikes all its tasks.
std::uint64_t StateKeys::with_neighbours(const Task& task) {
  if (!by_history()) return describe(task);
  for (const Task& other : tasks_) {
    if (other.process == task.process) parts_.push_back(describe(other));
  }
  return mix(describe(task), take_parts(kAlikeCounted));
}

std::uint64_t StateKeys::describe(const Task& task) const {
  std::uint64_t hash = mix(task.step, faults_on(task.actor));
  if (task.process != nullptr) hash = mix(hash, faults_on(*task.process));
  if (!by_history()) return hash;
  return mix(mix(hash, history_of(&task)), task.caller_left ? 1 : 0);
}

std::uint64_t StateKeys::messages() {
  for (const auto& [message, node, sender_history] : underway_) {
    if (node != nullptr && !by_history()) continue;
    // A task stands for the call that it waits for.
    if (message->link == Link::kCall && at_step(message->site) != nullptr) continue;
    std::uint64_t hash = mix(message->site.action, raw(message->site.actor->operation));
    if (by_history()) hash = mix(hash, sender_history);
    hash = mix(hash, message->is_reply ? 1 : 0);
    parts_.push_back(node != nullptr ? mix(hash, faults_on(*node))
                                     : mix(hash + 1, faults_on(message->site.actor)));
  }
  return take_parts(by_history() ? kAlikeCounted : 1);
}

std::uint64_t StateKeys::open_faults() const {
  std::uint64_t sum = 0;
  for (const Strike* hold : holds_) {
    if (hold == ending_) continue;
    const Endpoint* node = hold->node;
    const bool named = node != nullptr && node->role() != Role::kServer;
    sum +=
        mix(node != nullptr ? faults_on(*node) : limit_of(*hold), named ? raw(node->id()) + 1 : 0);
  }
  return sum;
}

std::uint64_t StateKeys::faults_on(const Endpoint& node) const {
  auto sum = static_cast<std::uint64_t>(node.condition().skew.count());
  for (const Strike* hold : holds_) {
    if (hold == ending_ || hold->node != &node) continue;
    sum += mix(mix(limit_of(*hold), raw(hold->offer.kind)),
               (hold->cuts_inbound ? 1U : 0U) + (hold->cuts_outbound ? 2 : 0));
  }
  return sum;
}

// Of the faults that hold this task or its message alone. Their kind does not matter.
std::uint64_t StateKeys::faults_on(const Actor* actor) const {
  std::uint64_t sum = 0;
  for (const Strike* hold : holds_) {
    if (hold != ending_ && hold->node == nullptr && hold->offer.site.actor == actor)
      sum += limit_of(*hold);
  }
  return sum;
}

// How long it can still last decides what can happen behind it.
std::uint64_t StateKeys::limit_of(const Strike& hold) const {
  const FaultSpec& spec = engine_->faults.specs()[hold.offer.kind];
  const std::uint64_t limit =
      mix(static_cast<std::uint64_t>(spec.longest().count()), spec.duration ? 1 : 0);
  return by_history() ? mix(limit, scale_of(hold.began + spec.longest() - engine_->now())) : limit;
}

// What the properties will judge.
std::uint64_t StateKeys::outcome() {
  const History& history = engine_->history;
  for (const ResponseEntry& response : history.responses) {
    parts_.push_back(mix(mix(raw(response.operation), raw(response.status)),
                         by_history() ? hash_text(response.body) : 0));
  }
  std::uint64_t hash = take_parts(1);
  for (const OperationEntry& operation : history.operations) {
    hash = mix(hash, (operation.started ? 1U : 0U) + (operation.last_effect != kNoEntry ? 2 : 0) +
                         (operation.answered_at != kNever ? 4 : 0));
  }
  return hash;
}

// Hashes `parts_` in any order, and empties it.
std::uint64_t StateKeys::take_parts(std::size_t copies_max) {
  std::ranges::sort(parts_);
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (i < copies_max || parts_[i - copies_max] != parts_[i]) hash = mix(hash, parts_[i]);
  }
  parts_.clear();
  return hash;
}

}  // namespace idemsim
