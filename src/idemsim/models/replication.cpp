#include "idemsim/models/replication.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

class Replica final : public Endpoint {
 public:
  using Endpoint::Endpoint;
  void receive(Message& message) override { engine().reply(message); }
};

std::string_view mistake_in_wait(redis::Arguments command) {
  if (command.size() != 3) return "ERR wrong number of arguments for 'wait' command";
  if (!whole_number<std::int64_t>(command[1])) return "ERR value is not an integer or out of range";
  if (!whole_number<std::int64_t>(command[2]))
    return "ERR timeout is not an integer or out of range";
  return *whole_number<std::int64_t>(command[2]) < 0 ? "ERR timeout is negative" : "";
}

}  // namespace

struct Replication::Waiting {
  RedisCall* call;  // Null once it is answered.
  std::int64_t wanted;
};

class Replication::Probe final : public Message {
 public:
  Probe() : Message(Type::kNotice, Link::kStream) {}

  [[nodiscard]] std::string describe() const override {
    return is_reply ? fmt::format("REPLCONF ACK {}", offset) : "REPLCONF GETACK *";
  }

  Actor actor;
  Waiting* waiting = nullptr;
  std::uint32_t replica = 0;
  std::uint32_t offset = 0;
  std::uint32_t failovers_before = 0;
};

Replication::Replication(Endpoint& master, std::uint32_t replicas)
    : master_(master), acknowledged_(replicas) {
  for (std::uint32_t i = 1; i <= replicas; ++i) {
    replicas_.push_back(std::make_unique<Replica>(
        master.engine(), fmt::format("{}-replica-{}", master.name(), i), Role::kRedis));
  }
}

void Replication::begin_run() {
  if (has_replicas()) master_.engine().keep_hidden_state();
  std::ranges::fill(acknowledged_, 0);
  write_times_.clear();
  kept_.clear();
}

void Replication::wrote(RedisConnection& connection) {
  write_times_.push_back(master_.engine().now());
  connection.last_write = static_cast<std::uint32_t>(write_times_.size());
  connection.failovers_before = static_cast<std::uint32_t>(kept_.size());
}

std::uint32_t Replication::losable(Duration age_max) const {
  const std::uint32_t safe = has_replicas() ? std::ranges::min(acknowledged_) : 0;
  const auto oldest = std::lower_bound(write_times_.begin() + safe, write_times_.end(),
                                       master_.engine().now() - age_max);
  return static_cast<std::uint32_t>(write_times_.end() - oldest);
}

std::uint32_t Replication::lose(std::uint32_t count) {
  const auto kept = static_cast<std::uint32_t>(write_times_.size()) - count;
  write_times_.resize(kept);
  kept_.push_back(kept);
  for (std::uint32_t& offset : acknowledged_) offset = std::min(offset, kept);
  return kept;
}

bool Replication::survives(std::uint32_t write, std::uint32_t failovers_before) const {
  return std::all_of(kept_.begin() + failovers_before, kept_.end(),
                     [&](std::uint32_t kept) { return kept >= write; });
}

std::int64_t Replication::confirmed(const RedisConnection& connection) const {
  if (!survives(connection.last_write, connection.failovers_before)) return 0;
  return std::ranges::count_if(
      acknowledged_, [&](std::uint32_t offset) { return offset >= connection.last_write; });
}

void Replication::wait(RedisCall& call) {
  Engine& engine = master_.engine();
  if (const std::string_view mistake = mistake_in_wait(call.command); !mistake.empty()) {
    call.reply = redis::Reply::of(redis::Reply::Type::kError, mistake);
    call.failure = &engine.arena.make<Failure>(Failure{Failure::Kind::kRejected, mistake, "ERR"});
    return engine.reply(call);
  }
  auto& waiting =
      engine.arena.make<Waiting>(Waiting{&call, *whole_number<std::int64_t>(call.command[1])});
  const RedisConnection& connection = *call.connection;
  if (confirmed(connection) >= waiting.wanted ||
      !survives(connection.last_write, connection.failovers_before)) {
    return answer(waiting);
  }
  for (std::uint32_t replica = 0; replica < replicas_.size(); ++replica) probe(waiting, replica);
  const Duration timeout =
      std::min(Duration(*whole_number<std::int64_t>(call.command[2])), kDurationMax);
  if (timeout > Duration(0)) engine.after(timeout, [this, &waiting] { answer(waiting); });
}

void Replication::probe(Waiting& waiting, std::uint32_t replica) {
  static constexpr Label kWait("wait");
  static constexpr Label kReplica("replica");
  Arena& arena = master_.engine().arena;
  const Site& site = waiting.call->site;
  auto& probe = arena.make<Probe>();
  probe.actor = Actor(&arena.make<Actor>(site.actor, kWait, site.step), kReplica, replica + 1);
  probe.site = {&probe.actor, 0, site.situation + replica + 1};
  probe.from = &master_;
  probe.to = replicas_[replica].get();
  probe.waiting = &waiting;
  probe.replica = replica;
  probe.offset = static_cast<std::uint32_t>(write_times_.size());
  probe.failovers_before = static_cast<std::uint32_t>(kept_.size());
  master_.engine().send(probe);
}

void Replication::on_acknowledgement(Message& message) {
  const auto& probe = static_cast<const Probe&>(message);
  Waiting& waiting = *probe.waiting;
  // A failover breaks the old master's connections, which ends the wait.
  if (probe.failovers_before != kept_.size()) return answer(waiting);
  acknowledged_[probe.replica] = std::max(acknowledged_[probe.replica], probe.offset);
  if (waiting.call != nullptr && confirmed(*waiting.call->connection) >= waiting.wanted)
    answer(waiting);
}

void Replication::answer(Waiting& waiting) {
  RedisCall* call = std::exchange(waiting.call, nullptr);
  if (call == nullptr) return;
  call->reply = redis::Reply::of(confirmed(*call->connection));
  master_.engine().faults.observed(call->site);
  master_.engine().reply(*call);
}

}  // namespace idemsim
