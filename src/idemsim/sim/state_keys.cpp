// Keeps track of a run. state_keys_hash.cpp makes keys of what is kept here.
#include "idemsim/sim/state_keys.hpp"

#include <algorithm>

#include "idemsim/sim/engine.hpp"

namespace idemsim {
namespace {

constexpr std::uint64_t kExpiryAction = hash_text("expiry");
constexpr std::uint64_t kEnd = hash_text("end");

// It matters only to a task that waits for it, and that task has noted what it says.
bool is_reply_to_call(const Message& message) {
  return message.is_reply && message.type == Message::Type::kCall;
}

bool is_store(const Endpoint& node) {
  return node.role() != Role::kServer && node.role() != Role::kCaller;
}

}  // namespace

void StateKeys::begin_run(const Engine& engine) {
  engine_ = &engine;
  tasks_.clear();
  family_histories_.clear();
  underway_.clear();
  sender_history_ = 0;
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

// Null if the task has ended or moved on.
StateKeys::Task* StateKeys::at_step(const Site& site) {
  Task* task = find(site.actor);
  return task != nullptr && task->step_number == site.step ? task : nullptr;
}

StateKeys::Task& StateKeys::find_or_add(const Actor& actor) {
  if (Task* known = find(&actor)) return *known;
  family_histories_.push_back(raw(actor.operation));
  return tasks_.emplace_back(Task{.actor = &actor, .family = family_histories_.size() - 1});
}

void StateKeys::note(const Task& task, std::uint64_t fact) {
  std::uint64_t& history = family_histories_[task.family];
  history = mix(history + task.actor->label->hash, fact);
}

void StateKeys::spawned(const Actor& child) {
  const std::size_t family = find_or_add(*child.parent).family;
  note(tasks_.emplace_back(Task{.actor = &child, .family = family}), child.number);
}

void StateKeys::stepped(const Site& site, const Endpoint& process) {
  Task& task = find_or_add(*site.actor);
  task.process = &process;
  task.call = nullptr;
  task.step_number = site.step;
  task.step = mix(raw(site.actor->operation), site.action);
  note(task, site.action);
}

void StateKeys::learned(const Actor& actor, std::uint64_t fact) { note(find_or_add(actor), fact); }

void StateKeys::caller_timed_out(ActorId attempt) {
  for (Task& task : tasks_) task.caller_left |= task.actor->parent->id == attempt;
}

void StateKeys::ended(const Actor& actor) {
  const Task* task = find(&actor);
  if (task == nullptr) return;
  note(*task, kEnd);
  tasks_.erase(tasks_.begin() + (task - tasks_.data()));
}

void StateKeys::sent(const Message& message) {
  if (!by_history() || is_reply_to_call(message)) return;
  // A connection's closing has an actor of its own, below the task's.
  const Task* sender = find(message.site.actor);
  if (sender == nullptr && message.type == Message::Type::kNotice)
    sender = find(message.site.actor->parent);
  underway_.push_back({&message, nullptr, history_of(sender)});
}

void StateKeys::arriving(const Message& message) {
  sender_history_ = 0;
  if (const auto found = std::ranges::find(underway_, &message, &Underway::message);
      found != underway_.end()) {
    sender_history_ = found->sender_history;
    *found = underway_.back();
    underway_.pop_back();
  }
  if (is_store(*message.to)) store_ = message.to->id();
  if (is_store(*message.from)) store_ = message.from->id();
  if (!by_history() || message.link != Link::kCall || message.stage != Message::Stage::kSent)
    return;
  Task* task = at_step(message.site);
  if (task == nullptr) return;
  task->call = static_cast<const Call*>(&message);
  if (message.is_reply) note(*task, task->call->outcome());
}

void StateKeys::held(const Message& message, const Endpoint* node) {
  if (!is_reply_to_call(message)) underway_.push_back({&message, node, sender_history_});
}

void StateKeys::see_store(const Site& site, bool wrote) {
  Task* task = at_step(site);
  last_seen_by_store_ = task != nullptr ? task->actor : nullptr;
  if (task != nullptr) {
    task->step = mix(task->step, wrote ? 1 : 0);
    note(*task, store_histories_[raw(store_)]);
    // A reply can depend on the time, or on who holds a row's lock, and no write shows either.
    if (task->call != nullptr) note(*task, task->call->outcome());
  }
  // A call whose task has moved on still writes what that task gave it.
  if (wrote) write(site.action, task != nullptr ? history_of(task) : sender_history_);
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
  const Task* task = find(offer.site.actor);
  if (offer.kind == kError && task != nullptr) note(*task, fault);
  write(mix(fault, offer.site.action));
}

}  // namespace idemsim
