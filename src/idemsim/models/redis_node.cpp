#include "idemsim/models/redis_node.hpp"

#include <array>

#include <fmt/core.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr FaultKinds kRedisFaults{FaultKind::kFailover, FaultKind::kEvict, FaultKind::kReadOnly,
                                  FaultKind::kSkew};

}  // namespace

RedisNode::RedisNode(Engine& engine, std::string name, std::uint32_t replicas,
                     std::unique_ptr<redis::Store> store)
    : Endpoint(engine, std::move(name), Role::kRedis),
      store_(std::move(store)),
      replication_(*this, replicas),
      watcher_(*this) {
  engine.keep_time_for(*this);
}

void RedisNode::begin_run() {
  const Injector& faults = engine().faults;
  const bool undo = faults.armed().has(FaultKind::kFailover);
  watching_ = faults.aimed() || engine().tracing() || engine().history.detailed;
  careful_ = watching_ || replication_.has_replicas() || !(faults.armed() & kRedisFaults).empty();
  read_only_ = false;
  store_->reset(*this, {.watch = watching_, .undo = undo});
  replication_.begin_run();
  watcher_.begin_run();
  state_.reset();
}

RedisConnection& RedisNode::connect(Endpoint& owner) {
  auto& connection = engine().arena.make<RedisConnection>();
  connection.owner = &owner;
  connection.endpoint = this;
  return connection;
}

void RedisNode::disconnect(RedisConnection& connection) {
  connection.broken = true;
  store_->close(connection);
}

void RedisNode::connection_lost(Call& call) {
  disconnect(*static_cast<RedisCall&>(call).connection);
}

void RedisNode::receive(Message& message) {
  if (message.type != Message::Type::kCall) [[unlikely]] {
    return replication_.on_acknowledgement(message);
  }
  auto& call = static_cast<RedisCall&>(message);
  call.connection->busy = false;
  if (Replication::is_wait(call)) [[unlikely]] {
    replication_.wait(call);
  } else if (careful_) {
    receive_carefully(call);
  } else {
    execute(call);
  }
}

bool RedisNode::execute(RedisCall& call) {
  current_ = &call;
  pushes_ = 0;
  bool wrote = false;
  call.reply = store_->execute(*call.connection, call.command, engine().clock(*this), wrote);
  current_ = nullptr;
  if (call.reply.error()) [[unlikely]] {
    const std::string_view text = call.reply.view();
    call.failure = &engine().arena.make<Failure>(
        Failure{Failure::Kind::kRejected, text, text.substr(0, text.find(' '))});
  }
  engine().reply(call);
  return wrote;
}

void RedisNode::receive_carefully(RedisCall& call) {
  if (engine().nodes.offer_skew(*this, call.site)) on_deadline();
  offer_read_only(call);
  if (engine().faults.may_strike(FaultKind::kEvict, call.site, Point::kRequest))
    offer_eviction(call);
  if (execute(call)) {
    replication_.wrote(*call.connection);
    note_changes(call.site);
  } else {
    engine().faults.observed(call.site);
  }
  if (engine().faults.may_strike(FaultKind::kFailover, call.site, Point::kApplied))
    offer_failover(call);
}

void RedisNode::offer_read_only(const RedisCall& call) {
  if (read_only_) return;
  Strike* strike = engine().faults.offer(FaultKind::kReadOnly, call.site, Point::kRequest);
  if (strike == nullptr) return;
  if (engine().tracing())
    engine().faults.describe(*strike, *this, "read-only", name() + " refused writes");
  strike->node = this;
  store_->set_read_only(read_only_ = true);
  engine().faults.hold(*strike,
                       engine().event([this] { store_->set_read_only(read_only_ = false); }));
}

// An eviction shows only when the key is next named, so that is the one time to try it.
void RedisNode::offer_eviction(const RedisCall& call) {
  std::array<std::string_view, 8> keys;
  std::uint32_t count = 0;
  for (const std::string_view argument : call.command.subspan(1)) {
    if (count < keys.size() && time_to_live(argument) >= 0) keys[count++] = argument;
  }
  if (count == 0) return;
  Strike* strike = engine().faults.offer(FaultKind::kEvict, call.site, Point::kRequest, count);
  if (strike == nullptr) return;
  const std::string_view key = keys[strike->choice()];
  if (engine().tracing()) {
    engine().faults.describe(*strike, *this, fmt::format("evicted {}", key),
                             fmt::format("{} evicted {}", name(), key));
  }
  store_->evict(key);
  watcher_.sweep("evicted");
  note_changes();
}

// Between two commands nobody can tell when a failover happened, so it is tried right after each.
void RedisNode::offer_failover(const RedisCall& call) {
  const std::uint32_t losable =
      replication_.losable(engine().faults.specs()[FaultKind::kFailover].longest());
  if (losable == 0) return;
  Strike* strike = engine().faults.offer(FaultKind::kFailover, call.site, Point::kApplied, losable);
  if (strike == nullptr) return;
  const std::uint32_t lost = strike->choice() + 1;
  if (engine().tracing()) {
    const std::string what = fmt::format("failed over and lost its last {}",
                                         lost == 1 ? "write" : counted(lost, "write"));
    engine().faults.describe(*strike, *this, what, name() + " " + what);
  }
  store_->keep_writes(replication_.lose(lost), engine().clock(*this));
  watcher_.sweep("lost in a failover");
  note_changes();
}

void RedisNode::note_changes(const Site& cause) {
  if (!watching_) return;
  engine().faults.changed(cause);
  engine().expect_deadline(next_deadline());
  Trace* trace = engine().trace();
  if (trace == nullptr) return;
  watcher_.trace_leases();
  const WallTime clock = engine().clock(*this);
  if (trace->with_state) state_.record(*trace, id(), engine().now(), clock, store_->dump(clock));
}

Time RedisNode::next_deadline() {
  const std::optional<WallTime> expiry = watching_ ? store_->next_expiry() : std::nullopt;
  return expiry ? engine().now() + (*expiry - engine().clock(*this)) : kNever;
}

void RedisNode::on_deadline() {
  store_->expire(engine().clock(*this));
  note_changes();
}

void RedisNode::key_changed(std::string_view key, redis::Change change) {
  watcher_.changed(key, change, current_);
}

void RedisNode::pushed(redis::Session& subscriber, redis::Reply message) {
  static constexpr Label kPublish("publish");
  static constexpr Label kPush("push");
  auto& connection = static_cast<RedisConnection&>(subscriber);
  if (connection.broken || current_ == nullptr) return;
  Arena& arena = engine().arena;
  auto& push = arena.make<RedisPush>();
  push.actor = Actor(&arena.make<Actor>(current_->site.actor, kPublish, current_->site.step), kPush,
                     ++pushes_);
  push.site = {&push.actor, 0, current_->site.situation + pushes_, current_->site.action + 1};
  push.from = this;
  push.to = connection.owner;
  push.connection = &connection;
  push.content = message;
  engine().send(push);
}

redis::Reply RedisNode::ask(redis::Arguments command) {
  redis::Session session;
  bool wrote = false;
  const redis::Reply reply = store_->execute(session, command, engine().clock(*this), wrote);
  store_->close(session);
  return reply;
}

redis::Reply RedisNode::execute_now(RedisConnection& connection, redis::Arguments command) {
  bool wrote = false;
  const redis::Reply reply = store_->execute(connection, command, engine().clock(*this), wrote);
  if (wrote) {
    replication_.wrote(connection);
    note_changes();
  }
  return reply;
}

std::int64_t RedisNode::time_to_live(std::string_view key) {
  const std::array<std::string_view, 2> command{"PTTL", key};
  return ask(command).integer();
}

}  // namespace idemsim
