#include "idemsim/models/broker.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "idemsim/models/callers.hpp"
#include "idemsim/models/cluster.hpp"
#include "idemsim/models/operations.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim {
namespace {

using Purpose = RequestMessage::Purpose;

constexpr std::uint32_t kFirstRetryLevel = 3;

// Levels count from 1.
Duration delay_of_level(std::uint32_t level) {
  constexpr std::array kSeconds{1,   5,   10,  30,  60,  120,  180,  240,  300,
                                360, 420, 480, 540, 600, 1200, 1800, 3600, 7200};
  return std::chrono::seconds(kSeconds[std::min<std::size_t>(level, kSeconds.size()) - 1]);
}

Duration until_next_tick(Time now, Duration interval) {
  return interval - now.time_since_epoch() % interval;
}

}  // namespace

Duration longest_redelivery(const BrokerOptions& options) {
  Duration total = 2 * options.consume_timeout;
  for (std::uint32_t i = 0; i < options.redeliveries; ++i)
    total += delay_of_level(kFirstRetryLevel + i);
  return total;
}

PublishAwaiter BrokerClient::publish(const Request& request, std::string_view key) {
  if (!cluster_.strategy.consumer)
    throw InputError("the strategy publishes to the broker but has no consumer");
  auto& call = cluster_.engine.arena.make<PublishCall>(
      cluster_.operations.with_key(request.operation, key.empty() ? request.key : key, false));
  call.to = cluster_.broker;
  return PublishAwaiter(call);
}

struct Broker::Stored {
  Actor actor;
  const Request* request;
  Purpose purpose;
  std::uint32_t deliveries;
};

// A message's place in a queue. Each retry is a new one.
struct Broker::Entry {
  Stored* message;
  std::uint32_t retries;
  bool finished;
};

class Broker::Delivery final : public RequestMessage {
 public:
  Delivery(const Actor& attempt, Queue& source, Entry& place)
      : RequestMessage(Link::kStream, attempt, *place.message->request, place.message->purpose),
        queue(source),
        entry(place),
        generation(source.generation) {}

  Queue& queue;
  Entry& entry;
  std::uint32_t generation;
};

Broker::Broker(Cluster& cluster, const BrokerOptions& options)
    : Endpoint(cluster.engine, "broker", Role::kBroker),
      cluster_(cluster),
      options_(options),
      queues_(std::size_t{2} * options.queues),
      members_(cluster.servers.size()) {
  engine().nodes.watch_peers(*this);
}

void Broker::begin_run() {
  engine().keep_hidden_state();
  std::ranges::fill(members_, Member{});
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    queues_[i].log.clear();
    queues_[i] = {.log = std::move(queues_[i].log),
                  .owner = cluster_.servers[i % options_.queues % members_.size()]};
  }
}

void Broker::receive(Message& message) {
  if (message.is_reply) return on_result(static_cast<Delivery&>(message));
  if (message.type == Message::Type::kCall) {
    store(message.site, message.site.step, *static_cast<PublishCall&>(message).request,
          Purpose::kEvent);
  } else {
    auto& sent = static_cast<RequestMessage&>(message);
    store(sent.site, sent.copy(), *sent.request, Purpose::kConsume);
    sent.status = Status::kDone;
  }
  engine().reply(message);
}

void Broker::store(const Site& cause, std::uint32_t number, const Request& request,
                   Purpose purpose) {
  static constexpr Label kMessage("message");
  auto& message = engine().arena.make<Stored>(
      Stored{Actor(cause.actor, kMessage, number), &request, purpose, 0});
  message.actor.operation = request.operation;
  engine().faults.changed();
  append(message, 0);
}

void Broker::append(Stored& message, std::uint32_t retries) {
  const std::uint32_t topic = message.purpose == Purpose::kEvent ? options_.queues : 0;
  Queue& queue = queues_[topic + engine().random(message.actor.id, retries).below(options_.queues)];
  Entry& entry =
      *queue.log.emplace_back(&engine().arena.make<Entry>(Entry{&message, retries, false}));
  if (queue.owner != nullptr) deliver(queue, entry);
}

void Broker::deliver(Queue& queue, Entry& entry) {
  static constexpr Label kDelivery("delivery");
  Stored& message = *entry.message;
  entry.finished = false;
  auto& delivery = engine().arena.make<Delivery>(
      Actor(&message.actor, kDelivery, ++message.deliveries), queue, entry);
  delivery.site.situation = 7;
  delivery.from = this;
  delivery.to = queue.owner;
  engine().send(delivery);
  // Overdue messages are looked for once in each timeout, and their listeners keep running.
  const Duration timeout = options_.consume_timeout;
  engine().after(timeout + until_next_tick(engine().now(), timeout), [this, &delivery] {
    if (delivery.entry.finished || delivery.generation != delivery.queue.generation) return;
    if (engine().tracing())
      engine().record(Record::Kind::kDeadline, *this, &delivery.actor, "consume timeout");
    finish(delivery.queue, delivery.entry);
    send_back(delivery.entry, kFirstRetryLevel);
  });
}

void Broker::on_result(Delivery& delivery) {
  if (delivery.generation != delivery.queue.generation) return;
  if (delivery.status == Status::kRetryable) {
    send_back(delivery.entry, kFirstRetryLevel + delivery.entry.retries);
  } else if (delivery.purpose == Purpose::kConsume) {
    cluster_.callers->answered(delivery.request->operation);
  }
  finish(delivery.queue, delivery.entry);
}

void Broker::send_back(Entry& entry, std::uint32_t level) {
  Stored& message = *entry.message;
  if (entry.retries >= options_.redeliveries) {
    if (engine().tracing())
      note(&message.actor, message.request->operation_name + " is a dead letter");
    if (message.purpose == Purpose::kConsume)
      cluster_.callers->dead_lettered(message.request->operation);
    return;
  }
  engine().after(delay_of_level(level),
                 [this, &entry] { append(*entry.message, entry.retries + 1); });
}

void Broker::finish(Queue& queue, Entry& entry) {
  entry.finished = true;
  while (queue.lowest_unfinished < queue.log.size() &&
         queue.log[queue.lowest_unfinished]->finished) {
    ++queue.lowest_unfinished;
  }
  if (!std::exchange(queue.commit_pending, true)) commit_later(queue);
}

void Broker::commit_later(Queue& queue) {
  engine().after(until_next_tick(engine().now(), options_.offset_interval), [this, &queue] {
    if (queue.owner != nullptr && queue.owner->condition().silent()) return commit_later(queue);
    queue.commit_pending = false;
    queue.committed = queue.lowest_unfinished;
  });
}

void Broker::peer_changed(Endpoint& peer) {
  const auto found = std::ranges::find(cluster_.servers, &peer);
  if (found == cluster_.servers.end()) return;
  const auto server = static_cast<std::size_t>(found - cluster_.servers.begin());
  Member& member = members_[server];
  if (peer.condition().down || !peer.condition().silent()) {
    // A dead process closes its connections, which the broker sees at once.
    member.silent_since = kNever;
    return set_presence(server, !peer.condition().down);
  }
  if (member.silent_since != kNever) return;
  member.silent_since = engine().now();
  engine().after(options_.silence_max, [this, server, since = member.silent_since] {
    if (members_[server].silent_since != since) return;
    set_presence(server, false);
    engine().faults.expired();
  });
}

void Broker::set_presence(std::size_t server, bool present) {
  if (std::exchange(members_[server].present, present) == present) return;
  if (engine().tracing()) {
    note(nullptr, fmt::format("rebalanced: {} {}", cluster_.servers[server]->name(),
                              present ? "joined" : "left"));
  }
  rebalance();
}

void Broker::rebalance() {
  std::vector<Endpoint*> present;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (members_[i].present) present.push_back(cluster_.servers[i]);
  }
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    Queue& queue = queues_[i];
    Endpoint* owner = present.empty() ? nullptr : present[i % options_.queues % present.size()];
    if (owner == queue.owner) continue;
    if (queue.owner != nullptr && !queue.owner->condition().silent())
      queue.committed = queue.lowest_unfinished;
    queue.owner = owner;
    queue.lowest_unfinished = queue.committed;
    ++queue.generation;
    for (std::size_t offset = queue.committed; owner != nullptr && offset < queue.log.size();
         ++offset) {
      deliver(queue, *queue.log[offset]);
    }
  }
}

void Broker::note(const Actor* actor, std::string text) {
  engine().record(Record::Kind::kNote, *this, actor, std::move(text));
}

}  // namespace idemsim
