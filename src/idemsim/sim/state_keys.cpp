// Keeps track of a run. state_keys_hash.cpp makes keys of what is kept here.
#include "idemsim/sim/state_keys.hpp"

#include <algorithm>

#include "idemsim/sim/engine.hpp"

namespace idemsim {
namespace {

constexpr std::uint64_t kExpiryAction = hash_text("expiry");

bool is_store(const Endpoint& node) {
  return node.role() != Role::kServer && node.role() != Role::kCaller;
}

}  // namespace

void StateKeys::begin_run(const Engine& engine) {
  engine_ = &engine;
  tasks_.clear();
  held_.clear();
  holds_.clear();
  last_seen_by_store_ = nullptr;
  store_ = {};
  store_histories_.assign(engine.node_count(), 0);
  writes_.clear();
  last_write_ = {};
  blind_ = false;
}

StateKeys::Task* StateKeys::find(const Actor* actor) {
  const auto found = std::find_if(tasks_.rbegin(), tasks_.rend(),
                                  [&](const Task& task) { return task.actor == actor; });
  return found == tasks_.rend() ? nullptr : &*found;
}

StateKeys::Task& StateKeys::find_or_add(const Actor& actor) {
  if (Task* known = find(&actor)) return *known;
  return tasks_.emplace_back(
      Task{.actor = &actor, .history = mix(actor.label->hash, raw(actor.operation))});
}

void StateKeys::note(Task& task, std::uint64_t fact) {
  task.history = mix(task.history, fact);
  task.step = mix(task.step, fact);
}

void StateKeys::spawned(const Actor& child) { learned(child, find_or_add(*child.parent).history); }

void StateKeys::stepped(const Site& site, const Endpoint& process) {
  Task& task = find_or_add(*site.actor);
  task.process = &process;
  task.step_number = site.step;
  task.step = raw(site.actor->operation);
  note(task, site.action);
}

void StateKeys::learned(const Actor& actor, std::uint64_t fact) { note(find_or_add(actor), fact); }

void StateKeys::caller_timed_out(ActorId attempt) {
  for (Task& task : tasks_) task.caller_left |= task.actor->parent->id == attempt;
}

void StateKeys::ended(const Actor& actor) {
  std::erase_if(tasks_, [&](const Task& task) { return task.actor == &actor; });
}

void StateKeys::arriving(const Message& message) {
  std::erase_if(held_, [&](const Held& each) { return each.message == &message; });
  if (is_store(*message.to)) store_ = message.to->id();
  if (!is_store(*message.from)) return;
  store_ = message.from->id();
  // A reply can depend on the time, or on who holds a row's lock, and no write shows either.
  if (message.type != Message::Type::kCall || message.stage != Message::Stage::kSent) return;
  Task* task = find(message.site.actor);
  if (task != nullptr && by_history()) note(*task, static_cast<const Call&>(message).outcome());
}

void StateKeys::held(const Message& message, const Endpoint* node) {
  const Task* sender = find(message.site.actor);
  held_.push_back({&message, node, sender != nullptr ? sender->history : 0});
}

void StateKeys::see_store(const Site& site, bool wrote) {
  Task* task = find(site.actor);
  last_seen_by_store_ = task != nullptr ? task->actor : nullptr;
  if (task != nullptr && task->step_number == site.step) {
    note(*task, wrote ? 1 : 0);
    task->history = mix(task->history, store_histories_[raw(store_)]);
  }
  if (wrote) write(site.action, task != nullptr ? task->history : 0);
}

void StateKeys::read(const Site& site) { see_store(site, false); }

void StateKeys::wrote(const Site& site) {
  if (site.actor != nullptr) see_store(site, true);
}

void StateKeys::expired() { write(kExpiryAction); }

void StateKeys::write(std::uint64_t action, std::uint64_t writer_history) {
  std::uint64_t& history = store_histories_[raw(store_)];
  history = mix(history + raw(store_), mix(writer_history, action));
  std::erase(writes_, action);
  writes_.push_back(action);
  last_write_ = engine_->now();
}

// The other kinds leave nothing behind but what they do to tasks and messages.
void StateKeys::struck(const Strike& strike) {
  using enum FaultKind;
  const Offer& offer = strike.offer;
  if (!FaultKinds{kError, kFailover, kEvict, kSkew}.has(offer.kind)) return;
  const std::uint64_t fault = mix(mix(raw(offer.kind), raw(offer.point)), strike.choice());
  Task* task = find(offer.site.actor);
  if (offer.kind == kError && task != nullptr) note(*task, fault);
  write(mix(fault, offer.site.action));
}

}  // namespace idemsim
