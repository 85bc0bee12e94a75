#include "idemsim/sim/engine.hpp"

#include <algorithm>

namespace idemsim {

Endpoint::Endpoint(Engine& engine, std::string name, Role role)
    : engine_(engine),
      id_(NodeId{static_cast<std::uint32_t>(engine.endpoints_.size())}),
      role_(role),
      name_(std::move(name)) {
  engine.endpoints_.push_back(this);
}

void Message::fire(Engine& engine) { engine.deliver(*this); }

Engine::Engine(const EngineOptions& options, const FaultSpecs& specs)
    : faults(*this, specs),
      nodes(*this, options.restart),
      options_(options),
      latency_values_(
          static_cast<std::uint32_t>((options.latency_max - options.latency_min).count() + 1)),
      network_(*this) {}

void Engine::begin_run(const RunSpec& spec) {
  end_run();
  arena.reset();
  queue_.reset();
  history.clear();
  result.clear();
  salt_ = mix(raw(spec.seed), 0);
  trace_ = spec.trace;
  states_ = spec.states;
  watched_ = trace_ != nullptr || states_ != nullptr;
  if (states_ != nullptr) states_->begin_run(*this);
  events_max_ = std::min(options_.events_max, spec.events_max);
  calm_since_ = Time();
  alarm_ = calm_since_ + options_.settle;
  disturbances_ = 0;
  stopped_ = false;
  running_ = true;
  faults.begin_run(*spec.faults, spec.aimed, spec.pruning);
  nodes.begin_run();
  for (Endpoint* node : endpoints_) {
    if (tracing()) trace_->nodes.push_back({node->name(), node->role()});
    node->begin_run();
  }
}

void Engine::end_run() {
  trace_ = nullptr;
  states_ = nullptr;
  if (!std::exchange(running_, false)) return;
  for (Endpoint* node : endpoints_) node->end_run();
}

void Engine::run() {
  for (std::uint64_t events = 0;;) {
    const Time next = queue_.next_time();
    if (next < alarm_) [[likely]] {
      events += queue_.fire_at(next, *this);
    } else if (ring(next)) {
      ++events;
    } else {
      break;
    }
    if (events > events_max_) [[unlikely]] {
      result.cut_short = true;
      break;
    }
  }
  if (!tracing()) return;
  trace_->end = now();
  for (Record& open : trace_->records) open.until = std::min(open.until, now());
}

// Handles the first deadline or release that is not after `next_event`. False ends the run.
bool Engine::ring(Time next_event) {
  if (stopped_) return false;
  Time first = faults.next_release();
  Endpoint* due = nullptr;
  for (Endpoint* node : timed_) {
    const Time deadline = node->next_deadline();
    if (deadline < first || (deadline == first && due == nullptr && deadline != kNever)) {
      first = deadline;
      due = node;
    }
  }
  const Time end = calm() ? settled_at() : kNever;
  if (std::min(first, next_event) >= end) return false;
  alarm_ = std::min(first, end);
  if (first > next_event) return true;
  queue_.advance_to(std::max(first, now()));
  if (due != nullptr) {
    if (states_ != nullptr) states_->deadline_at(*due);
    due->on_deadline();
  } else {
    faults.release_due();
  }
  return true;
}

Time Engine::next_deadline() const {
  Time first = kNever;
  for (Endpoint* node : timed_) first = std::min(first, node->next_deadline());
  return first;
}

void Engine::end_disturbance() {
  --disturbances_;
  postpone_settling();
  expect_deadline(settled_at());
}

void Engine::stop() {
  stopped_ = true;
  alarm_ = Time::min();
}

void Engine::stop_on_defect(std::string_view kind, const Endpoint& node, const Actor* actor,
                            std::string headline) {
  if (stopped_) return;
  Breach breach{actor != nullptr ? actor->operation : OperationId::kNone, std::move(headline)};
  if (tracing()) {
    breach.record = next_record();
    record(Record::Kind::kNote, node, actor, breach.headline);
  }
  result.findings.push_back({kind, std::move(breach), 1});
  result.defect = true;
  stop();
}

Record& Engine::record(Record::Kind kind, const Endpoint& node, const Actor* actor,
                       std::string text) {
  Record& added = trace_->records.emplace_back();
  added.kind = kind;
  added.at = added.until = now();
  added.node = added.peer = node.id();
  added.text = std::move(text);
  if (actor != nullptr) {
    added.operation = actor->operation;
    added.actor = path_of(*actor);
  }
  return added;
}

void Engine::record_effect(const Endpoint& store, const Message& cause, EffectEntry effect) {
  const auto index = static_cast<std::uint32_t>(history.effects.size());
  effect.at = now();
  effect.store = store.id();
  effect.record = tracing() ? next_record() : kNoRecord;
  effect.previous = std::exchange(history[effect.operation].last_effect, index);
  history.effects.push_back(effect);
  absorb(raw(effect.operation));
  if (!tracing()) return;
  const EffectKind& kind = history.effect_kinds[effect.kind];
  Record& added = record(Record::Kind::kEffect, store, cause.site.actor, kind.name);
  added.operation = effect.operation;
  added.detail = effect.id;
  added.cause = cause.record;
  added.ordinal = effect.changed ? history.count(effect.operation, effect.kind) : 0;
}

void Engine::record_response(const Endpoint& server, const Actor& actor, ResponseEntry response) {
  const auto index = static_cast<std::uint32_t>(history.responses.size());
  response.at = now();
  response.record = tracing() ? next_record() : kNoRecord;
  response.previous = std::exchange(history[response.operation].last_response, index);
  history.responses.push_back(response);
  absorb(hash_text(response.body) + raw(response.status));
  if (tracing())
    record(Record::Kind::kResponse, server, &actor, to_text(response.status, response.body));
}

void Engine::request_began(OperationId operation) {
  OperationEntry& entry = history[operation];
  if (entry.requests++ > 0) ++result.exercised.repeated_requests;
  if (entry.running++ > 0) ++result.exercised.overlapping_requests;
}

}  // namespace idemsim
