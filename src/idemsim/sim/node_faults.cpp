#include "idemsim/sim/node_faults.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/sim/engine.hpp"

namespace idemsim {

void NodeFaults::begin_run() {
  for (Endpoint* node : troubled_) {
    node->condition_ = {};
    node->after_pause_.clear();
    node->after_partition_.clear();
  }
  troubled_.clear();
  readings_.clear();
}

void NodeFaults::announce(Endpoint& node) {
  troubled_.push_back(&node);
  for (Endpoint* watcher : watchers_) watcher->peer_changed(node);
}

bool NodeFaults::interrupt(Endpoint& node, const Site& site, FaultKinds armed, Event& then) {
  const auto offer = [&](FaultKind kind) {
    return armed.has(kind) ? engine_.faults.offer(kind, site, Point::kBefore) : nullptr;
  };
  if (Strike* strike = offer(FaultKind::kCrash)) {
    crash(*strike, node);
    return true;
  }
  Strike* strike = offer(FaultKind::kPause);
  if (strike != nullptr) pause(*strike, node, then);
  return strike != nullptr;
}

bool NodeFaults::stall(Endpoint& node, const Site& site, Event& then) {
  Strike* strike = engine_.faults.offer(FaultKind::kStall, site, Point::kBefore);
  if (strike == nullptr) return false;
  if (engine_.tracing()) {
    engine_.faults.describe(*strike, node, "handler stalled",
                            fmt::format("a handler on {} stalled", node.name()));
  }
  engine_.faults.hold(*strike, then);
  return true;
}

void NodeFaults::crash(Strike& strike, Endpoint& node) {
  if (engine_.tracing()) {
    engine_.faults.describe(strike, node, "crashed", node.name() + " crashed");
    engine_.trace()->records[strike.record].until += restart_;
  }
  node.condition_.down = true;
  node.crash();
  announce(node);
  engine_.begin_disturbance();
  engine_.after(restart_, [this, &node] {
    node.condition_.down = false;
    ++node.condition_.life;
    engine_.end_disturbance();
    if (engine_.tracing()) engine_.record(Record::Kind::kNote, node, nullptr, "restarted");
    engine_.faults.changed();
    node.restart();
    announce(node);
  });
}

void NodeFaults::pause(Strike& strike, Endpoint& node, Event& then) {
  if (engine_.tracing())
    engine_.faults.describe(strike, node, "paused", node.name() + " was paused");
  strike.node = &node;
  node.condition_.paused = true;
  node.defer(then);
  announce(node);
  engine_.faults.hold(strike, engine_.event([this, &node] {
    node.condition_.paused = false;
    node.resume();
    announce(node);
    node.after_pause_.fire_all(engine_);
  }));
}

void NodeFaults::cut(Strike& strike, Endpoint& node, bool inbound, bool outbound) {
  if (engine_.tracing()) {
    std::string how = "cut off";
    if (inbound != outbound) how += inbound ? " from receiving" : " from sending";
    engine_.faults.describe(strike, node, how, fmt::format("{} was {}", node.name(), how));
  }
  strike.node = &node;
  strike.cuts_inbound = inbound;
  strike.cuts_outbound = outbound;
  if (inbound) ++node.condition_.cut_inbound;
  if (outbound) ++node.condition_.cut_outbound;
  announce(node);
  engine_.faults.hold(strike, engine_.event([this, &node, inbound, outbound] {
    if (inbound) --node.condition_.cut_inbound;
    if (outbound) --node.condition_.cut_outbound;
    announce(node);
    node.after_partition_.fire_all(engine_);
  }));
}

WallTime NodeFaults::read_clock(Endpoint& node, const Site& site) {
  if (!engine_.faults.aimed()) {
    offer_skew(node, site);
    return engine_.clock(node);
  }
  // A clock that steps back does most harm when it shows a time that has been read before.
  constexpr std::size_t kReadingsTried = 3;
  offer_skew(node, site, static_cast<std::uint32_t>(std::min(readings_.size(), kReadingsTried)));
  const WallTime reading = engine_.clock(node);
  if (readings_.empty() || readings_.back() != reading) readings_.push_back(reading);
  return reading;
}

bool NodeFaults::offer_skew(Endpoint& node, const Site& site, std::uint32_t earlier_readings) {
  Strike* strike =
      engine_.faults.offer(FaultKind::kSkew, site, Point::kBefore, 2 + earlier_readings);
  if (strike == nullptr) return false;
  const std::uint32_t choice = strike->choice();
  Duration jump = choice < 2 ? engine_.faults.size_of(*strike)
                             : readings_[readings_.size() + 1 - choice] - engine_.clock(node);
  if (choice == 1) jump = -jump;
  const Duration limit = engine_.faults.specs()[FaultKind::kSkew].longest();
  Duration& skew = node.condition_.skew;
  jump = std::clamp(skew + jump, -limit, limit) - skew;
  skew += jump;
  troubled_.push_back(&node);
  if (engine_.tracing()) {
    const std::string how =
        fmt::format("clock jumped {} by {}", jump < Duration(0) ? "back" : "ahead",
                    to_text(std::chrono::abs(jump)));
    engine_.faults.describe(*strike, node, how, fmt::format("{}'s {}", node.name(), how));
  }
  return true;
}

}  // namespace idemsim
