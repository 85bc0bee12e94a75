#include "idemsim/models/key_watcher.hpp"

#include <fmt/core.h>

#include "idemsim/models/redis_node.hpp"

namespace idemsim {
namespace {

// A real process has no fiber, so there any handler of the same operation counts.
bool caller_still_works(const Call& call, const History& history) {
  if (call.fiber != nullptr) return call.fiber->alive();
  const OperationId operation = call.site.actor->operation;
  return operation != OperationId::kNone && history[operation].running > 0;
}

}  // namespace

void KeyWatcher::begin_run() {
  if (!lives_.empty()) lives_.clear();
  touched_.clear();
}

void KeyWatcher::changed(std::string_view key, redis::Change change, const RedisCall* cause) {
  using enum redis::Change;
  if (cause == nullptr && change != kExpired) return;
  Engine& engine = node_.engine();
  auto found = lives_.find(key);
  if (found == lives_.end()) found = lives_.emplace(engine.arena.copy(key), Life{}).first;
  auto& [kept_key, life] = *found;
  if (change == kCreated) life = {cause, cause->from};
  if (engine.history.detailed) {
    engine.history.key_changes.push_back(
        {engine.now(), kept_key, static_cast<KeyEntry::Change>(change),
         change == kExpired ? nullptr : cause->site.actor,
         life.creation != nullptr ? life.creation->site.actor : nullptr});
  }
  if (change == kExpired) expired(key, life);
  if (!engine.tracing()) return;
  if (change == kExpired || change == kDeleted) {
    end_span(life, change == kExpired ? "expired" : "deleted");
  } else {
    touched_.push_back(kept_key);
  }
}

void KeyWatcher::expired(std::string_view key, const Life& life) {
  Engine& engine = node_.engine();
  if (life.creation != nullptr && caller_still_works(*life.creation, engine.history)) {
    ++engine.result.exercised.leases_expired_under_holder;
  }
  if (engine.tracing()) {
    engine.record(Record::Kind::kDeadline, node_, nullptr, fmt::format("{} expired", key)).cause =
        life.span;
  }
  engine.faults.expired();
}

void KeyWatcher::trace_leases() {
  Engine& engine = node_.engine();
  for (const std::string_view key : std::exchange(touched_, {})) {
    Life& life = lives_.find(key)->second;
    const Duration ttl(node_.time_to_live(key));
    if (ttl < Duration(0)) {
      end_span(life, "kept for ever");
      continue;
    }
    if (life.span == kNoRecord) {
      life.span = engine.next_record();
      const Actor* actor = life.creation != nullptr ? life.creation->site.actor : nullptr;
      Record& span = engine.record(Record::Kind::kSpan, node_, actor, std::string(key));
      if (life.creator != nullptr) span.peer = life.creator->id();
      span.until = kNever;
    }
    Record& span = engine.trace()->records[life.span];
    if (span.expires != engine.now() + ttl) span.ttl = ttl;
    span.expires = engine.now() + ttl;
  }
}

void KeyWatcher::sweep(std::string_view how) {
  if (!node_.engine().tracing()) return;
  for (auto& [key, life] : lives_) {
    if (life.span != kNoRecord && node_.time_to_live(key) < 0) end_span(life, how);
  }
}

void KeyWatcher::end_span(Life& life, std::string_view how) {
  if (life.span == kNoRecord) return;
  Record& span = node_.engine().trace()->records[std::exchange(life.span, kNoRecord)];
  span.until = node_.engine().now();
  span.detail = how;
}

}  // namespace idemsim
