#include "idemsim/sim/network.hpp"

#include <fmt/core.h>

#include "idemsim/sim/engine.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr Failure kConnectionLost{Failure::Kind::kConnectionLost, "connection lost", {}};

// "server-1's INSERT INTO payments ...", "the reply 'done pay_1' to caller-1".
std::string in_words(const Message& message) {
  const std::string text = printable(message.describe(), 40);
  if (message.is_reply) return fmt::format("the reply '{}' to {}", text, message.to->name());
  return fmt::format("{}'s '{}'", message.from->name(), text);
}

std::string_view leg_of(const Message& message) { return message.is_reply ? "reply" : "request"; }

}  // namespace

void Network::admit(Message& message) {
  if (StateKeys* states = engine_.states()) states->arriving(message);
  if (message.stage != Message::Stage::kCleared && !survives_faults(message)) return;
  if (!reaches_receiver(message)) return;
  if (engine_.tracing()) record(message, false);
  engine_.hand_over(message);
}

bool Network::survives_faults(Message& message) {
  const bool is_copy =
      std::exchange(message.stage, Message::Stage::kCleared) == Message::Stage::kCopied;
  const Point point = message.is_reply ? Point::kReply : Point::kRequest;
  if (message.link == Link::kLossy) {
    Injector& faults = engine_.faults;
    if (Strike* strike = is_copy ? nullptr : faults.offer(FaultKind::kDrop, message.site, point)) {
      if (engine_.tracing()) record_drop(*strike, message);
      return false;
    }
    if (Strike* strike =
            message.is_reply ? nullptr : faults.offer(FaultKind::kDuplicate, message.site, point)) {
      duplicate(*strike, message);
    }
    if (is_copy) return true;
  } else if (message.link == Link::kCall && resets(static_cast<Call&>(message), point)) {
    return false;
  }
  if (engine_.faults.armed().has(FaultKind::kPartition)) partition(message, point);
  return !engine_.faults.armed().has(FaultKind::kDelay) || !delays(message, point);
}

void Network::record_drop(Strike& strike, Message& message) {
  record(message, true);
  engine_.faults.describe(strike, *message.to, fmt::format("{} lost", leg_of(message)),
                          in_words(message) + " was lost");
}

void Network::duplicate(Strike& strike, Message& message) {
  if (engine_.tracing()) {
    engine_.faults.describe(strike, *message.from, "request duplicated, and the copy held",
                            in_words(message) + " was duplicated, and the copy held");
  }
  Message& copy = *message.clone(engine_.arena);
  copy.stage = Message::Stage::kCopied;
  hold(strike, copy);
}

bool Network::resets(Call& call, Point point) {
  if (call.failure != nullptr && call.failure->kind == Failure::Kind::kConnectionLost) return false;
  const bool may_land_late = call.can_land_late && !call.is_reply;
  Strike* strike = engine_.faults.offer(FaultKind::kReset, call.site, point, may_land_late ? 2 : 1);
  if (strike == nullptr) return false;
  const bool lands_late = strike->choice() == 1;
  Endpoint& store = call.is_reply ? *call.from : *call.to;
  Endpoint& client = call.is_reply ? *call.to : *call.from;
  if (engine_.tracing()) {
    if (!lands_late) record(call, true);
    const std::string& request =
        lands_late ? call.describe() : engine_.trace()->records[call.record].text;
    const std::string_view when = call.is_reply ? "after" : "before";
    const std::string_view late = lands_late ? "; the call is still on its way" : "";
    engine_.faults.describe(*strike, client,
                            fmt::format("connection reset {} {} acted{}", when, store.name(), late),
                            fmt::format("{} lost its connection {} {} applied '{}'{}",
                                        client.name(), when, store.name(), printable(request, 40),
                                        lands_late ? ", which stayed on its way" : ""));
  }
  if (lands_late) {
    auto& late = static_cast<Call&>(*call.clone(engine_.arena));
    late.fiber = nullptr;
    late.link = Link::kStream;
    hold(*strike, late);
  }
  store.connection_lost(call);
  call.failure = &kConnectionLost;
  if (call.is_reply) return false;
  engine_.reply(call);
  call.stage = Message::Stage::kCleared;
  return true;
}

// The variants: the message's server or its store, cut both ways or only the way it travels.
void Network::partition(Message& message, Point point) {
  Endpoint* client = message.is_reply ? message.to : message.from;
  Endpoint* other = message.is_reply ? message.from : message.to;
  const bool from_caller = client->role() == Role::kCaller;
  Strike* strike =
      engine_.faults.offer(FaultKind::kPartition, message.site, point, from_caller ? 2 : 4);
  if (strike == nullptr) return;
  Endpoint& node = from_caller || strike->choice() >= 2 ? *other : *client;
  const bool both = strike->choice() % 2 == 0;
  engine_.nodes.cut(*strike, node, both || &node == message.to, both || &node == message.from);
}

bool Network::delays(Message& message, Point point) {
  Strike* strike = engine_.faults.offer(FaultKind::kDelay, message.site, point);
  if (strike == nullptr) return false;
  if (engine_.tracing()) {
    engine_.faults.describe(*strike, *message.from,
                            fmt::format("'{}' delayed", printable(message.describe(), 40)),
                            in_words(message) + " was delayed");
  }
  hold(*strike, message);
  return true;
}

void Network::hold(Strike& strike, Message& message) {
  engine_.faults.hold(strike, message);
  if (StateKeys* states = engine_.states()) states->held(message);
}

bool Network::reaches_receiver(Message& message) {
  Endpoint& to = *message.to;
  Endpoint* cut = nullptr;
  if (message.from->condition_.cut_outbound > 0) cut = message.from;
  if (to.condition_.cut_inbound > 0) cut = &to;
  if (cut != nullptr && message.link != Link::kLossy) {
    cut->after_partition_.push(message);
    if (StateKeys* states = engine_.states()) states->held(message, cut);
    return false;
  }
  if (cut != nullptr || to.condition_.down) {
    if (engine_.tracing()) record(message, true);
    return false;
  }
  if (!to.condition_.paused) return true;
  to.defer(message);
  if (StateKeys* states = engine_.states()) states->held(message, &to);
  return false;
}

void Network::record(Message& message, bool lost) {
  const RecordIndex index = engine_.next_record();
  const auto* call = message.type == Message::Type::kCall ? static_cast<Call*>(&message) : nullptr;
  const bool broken = call != nullptr && call->failure == &kConnectionLost;
  Record& record =
      engine_.record(Record::Kind::kMessage, *message.from, message.site.actor,
                     broken ? std::string(kConnectionLost.message) : message.describe());
  record.at = message.sent;
  record.peer = message.to->id();
  record.reply = message.is_reply;
  record.lost = lost;
  if (message.is_reply) {
    record.cause = message.record;
  } else {
    message.record = index;
  }
}

}  // namespace idemsim
