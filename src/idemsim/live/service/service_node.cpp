#include "idemsim/live/service/service_node.hpp"

#include <array>

#include <fmt/core.h>

#include "idemsim/live/service/gateway_api.hpp"
#include "idemsim/live/service/request_template.hpp"
#include "idemsim/live/service/response_reader.hpp"
#include "idemsim/models/operations.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

constexpr Label kServiceLabel("server");
constexpr Label kProcessLabel("life");

bool lost_connection(const Call& call) {
  return call.failure != nullptr && call.failure->kind == Failure::Kind::kConnectionLost;
}

std::uint64_t signature_without(const RunTag& tag, RedisCommand command) {
  for (std::string& word : command) word = tag.remove_from(std::move(word));
  const std::vector<std::string_view> words(command.begin(), command.end());
  return RedisCall(words).signature();
}

}  // namespace

ServiceNode::ServiceNode(Cluster& cluster, std::uint32_t index, ProcessPool& pool,
                         ServiceOptions options)
    : Endpoint(cluster.engine, fmt::format("server-{}", index + 1), Role::kServer),
      cluster_(cluster),
      pool_(pool),
      options_(std::move(options)),
      actor_(nullptr, kServiceLabel, index + 1),
      pin_(index == 0 ? pool.pin_this_job() : nullptr) {
  engine().keep_time_for(*this);
}

// The first server begins first, and chooses for all.
void ServiceNode::begin_run() {
  engine().keep_hidden_state();
  const auto& first = static_cast<const ServiceNode&>(*cluster_.servers.front());
  tag_ = &first == this ? pool_.next_tag() : first.tag_;
}

redis::Session& ServiceNode::open() { return *connections_.emplace_back(&redis().connect(*this)); }

redis::Reply ServiceNode::execute(redis::Session& session, const RedisCommand& command) {
  return redis().execute_now(static_cast<RedisConnection&>(session),
                             engine().arena.copy_each(command));
}

void ServiceNode::close(redis::Session& session) {
  redis().disconnect(static_cast<RedisConnection&>(session));
}

void ServiceNode::start_process() {
  background_ = &engine().arena.make<ServiceHandler>(
      ServiceHandler{.actor = Actor(&actor_, kProcessLabel, condition().life)});
  process_ = pool_.acquire(*this, engine().random(background_->actor.id, 0).next());
  caught_up_at_ = engine().now();
}

void ServiceNode::crash() {
  for (const auto& [id, handler] : handlers_) handler->request->abandon(engine());
  for (RedisConnection* connection : connections_) {
    // A command on its way still belongs to its session, which may have a transaction open.
    if (!connection->busy) close(*connection);
    connection->broken = true;
  }
  let_go();
}

void ServiceNode::end_run() {
  let_go();
  for (auto& process : std::exchange(cut_off_, {})) pool_.release(std::move(process));
}

void ServiceNode::let_go() {
  if (process_ && pool_.reuses()) cut_off_.push_back(std::move(process_));
  process_.reset();
  background_ = nullptr;
  handlers_.clear();
  said_.clear();
  calls_.clear();
  redis_lines_.clear();
  pushes_behind_.clear();
  connections_.clear();
  charges_open_ = 0;
  wake_at_ = kNever;
}

void ServiceNode::receive(Message& message) {
  if (!process_) {
    if (message.type != Message::Type::kRequest) return;  // It was for an earlier life.
    start_process();
  }
  catch_up();
  if (condition().down) return;
  if (condition().paused) {
    return defer(engine().event([this, &message] {
      if (!condition().down) receive(message);
    }));
  }
  if (message.type == Message::Type::kRequest) {
    on_request(static_cast<RequestMessage&>(message));
  } else if (message.type == Message::Type::kCall) {
    if (ServiceHandler* handler = on_reply(static_cast<Call&>(message))) listen(handler);
  } else {
    on_push(static_cast<const RedisPush&>(message));
  }
}

void ServiceNode::on_deadline() {
  schedule_.woke();
  wake_at_ = kNever;
  catch_up();
  if (process_) plan_wake();
}

// Timers that are due run before the next input, so that the process does one thing at a time.
void ServiceNode::catch_up() {
  if (condition().paused) return;
  const Duration elapsed = engine().now() - std::exchange(caught_up_at_, engine().now());
  if (conversation().process.advance(elapsed, engine().clock(*this))) listen(nullptr);
}

// Hears what the last input caused.
void ServiceNode::listen(ServiceHandler* cause) {
  for (Output& output : conversation().listen()) said_.push_back({std::move(output), cause});
  if (!said_.empty() && !handlers_.empty()) {
    schedule_.worked(engine().now());
  } else if (!said_.empty()) {
    schedule_.stepped_in_background(engine().now());
  }
  take_steps();
}

void ServiceNode::take_steps() {
  while (!said_.empty() && !condition().paused) {
    const Said said = std::move(said_.front());
    said_.pop_front();
    if (said.output.channel == Channel::kRedis) {
      call_redis(said);
    } else if (said.output.channel == Channel::kGateway) {
      call_gateway(said);
    } else {
      respond(said.output);
    }
  }
  if (process_) plan_wake();
}

void ServiceNode::plan_wake() {
  const std::optional<Duration> timer = conversation().process.clock().next_wake();
  wake_at_ = kNever;
  if (!timer || *timer > kDurationMax) return;
  wake_at_ = schedule_.next({.now = engine().now(),
                             .first_timer = caught_up_at_ + std::max(*timer, Duration{1}),
                             .has_work = !handlers_.empty() || charges_open_ > 0,
                             .next_expiry = redis().next_deadline(),
                             .run_ends = engine().settled_at()});
  engine().expect_deadline(wake_at_);
}

// Does `action` now, or after a fault that strikes here, or never.
template <class Action>
void ServiceNode::step(const Site& site, FaultKinds faults, Action action) {
  struct Continuation final : Event {
    Continuation(ServiceNode& owner, Action what)
        : node(owner), life(owner.background_), action(what) {}
    void fire(Engine& /*engine*/) override {
      if (node.background_ != life) return;
      if (node.condition().paused) return node.defer(*this);
      action();
      node.take_steps();
    }
    ServiceNode& node;
    const ServiceHandler* life;
    Action action;
  };
  auto& later = engine().arena.make<Continuation>(*this, action);
  engine().nodes.offer_skew(*this, site);
  if (engine().nodes.interrupt(*this, site, faults, later)) return;
  if (faults.has(FaultKind::kStall) && engine().nodes.stall(*this, site, later)) return;
  action();
}

void ServiceNode::on_request(RequestMessage& message) {
  Arena& arena = engine().arena;
  auto& handler = arena.make<ServiceHandler>(
      ServiceHandler{.actor = message.accept(engine()),
                     .request = &message,
                     .key = arena.copy(tag_.add_to(message.request->key)),
                     .last_step = engine().now()});
  handlers_[conversation().send_request(to_http(*message.request, options_, tag_))] = &handler;
  schedule_.worked(engine().now());
  listen(&handler);
}

// Gives the process the reply, and returns who asked. Null for a call of an earlier life.
ServiceHandler* ServiceNode::on_reply(Call& call) {
  const auto entry = calls_.extract(&call);
  if (entry.empty()) return nullptr;
  const auto [connection, handler] = entry.mapped();
  --handler->calls_open;
  if (call.from != cluster_.gateway) {
    on_redis_reply(static_cast<RedisCall&>(call), connection);
    return handler;
  }
  --charges_open_;
  if (lost_connection(call)) {
    conversation().reset(connection);
  } else {
    conversation().answer_gateway(connection, gateway_response(static_cast<GatewayCall&>(call)));
  }
  return handler;
}

void ServiceNode::on_redis_reply(RedisCall& call, ConnectionId connection) {
  std::deque<RedisCall*>& line = redis_lines_.at(connection);
  line.pop_front();
  if (lost_connection(call)) {
    conversation().reset(connection);
    for (const RedisCall* lost : line) --calls_.extract(lost).mapped().handler->calls_open;
    line.clear();
  } else {
    conversation().answer_redis(connection, call.reply);
  }
  if (const auto behind = pushes_behind_.extract(&call)) {
    for (const RedisPush* push : behind.mapped())
      conversation().push(*push->connection, push->content);
  }
  if (!line.empty()) send(*line.front());
}

// A message must not overtake a reply that was sent before it, such as the one to SUBSCRIBE.
void ServiceNode::on_push(const RedisPush& push) {
  for (const auto& [id, line] : redis_lines_) {
    const RedisCall* call = line.empty() ? nullptr : line.front();
    if (call == nullptr || call->connection != push.connection) continue;
    if (!call->is_reply || call->sent > push.sent) break;
    pushes_behind_[call].push_back(&push);
    return;
  }
  conversation().push(*push.connection, push.content);
  listen(nullptr);
}

void ServiceNode::call_redis(const Said& said) {
  const ConnectionId connection = said.output.connection;
  auto& call = engine().arena.make<RedisCall>(engine().arena.copy_each(said.output.command));
  call.to = &redis();
  call.connection = &static_cast<RedisConnection&>(conversation().session(connection));
  prepare(call, said, said.output.command, signature_without(tag_, said.output.command));
  // A connection may be shared and keeps its order, so one command cannot be held on its own.
  const FaultKinds faults = engine().faults.armed_at_step(false) - FaultKinds{FaultKind::kStall};
  step(call.site, faults, [this, &call, connection] {
    std::deque<RedisCall*>& line = redis_lines_[connection];
    line.push_back(&call);
    if (line.size() == 1) send(call);
  });
}

void ServiceNode::call_gateway(const Said& said) {
  const HttpMessage& http = said.output.http;
  const std::optional<GatewayRequest> asked = read_gateway_request(http, tag_);
  if (!asked || raw(asked->about.operation) >= cluster_.operations.all().size()) {
    conversation().process.fail(fmt::format(
        "sent the gateway {}. The gateway takes POST /charges, with a body that names the "
        "operation as the request did",
        quoted_text(fmt::format("{} {} {}", http.method, http.target, http.body))));
  }
  if (asked->about.from_earlier_run) {
    conversation().answer_gateway(said.output.connection, {.status = 410, .body = "{}"});
    return listen(nullptr);
  }
  const Request& request = cluster_.operations[asked->about.operation].request;
  GatewayCall& call =
      asked->charges ? cluster_.gateway->make_charge(request, 0, engine().arena.copy(asked->key))
                     : cluster_.gateway->make_query(request);
  call.business = asked->charges;
  prepare(call, said, std::array{tag_.add_to(request.key)}, call.signature());
  ++charges_open_;
  schedule_.worked(engine().now());
  step(call.site, engine().faults.armed_at_step(call.business), [this, &call] { send(call); });
}

void ServiceNode::respond(const Output& output) {
  ServiceHandler& handler = *handlers_.at(output.connection);
  const Response response =
      output.closed ? Response::retryable("connection closed") : to_response(output.http, options_);
  const Site site = handler.take_site(engine(), raw(response.status));
  engine().faults.begin_response(handler.actor);
  step(site, engine().faults.armed_at_step(false),
       [this, &handler, site, connection = output.connection, status = response.status,
        body = engine().arena.copy(tag_.remove_from(response.body))] {
         handlers_.erase(connection);
         handler.request->respond(engine(), site, status, body);
       });
}

void ServiceNode::prepare(Call& call, const Said& said, std::span<const std::string> words,
                          std::uint64_t signature) {
  ServiceHandler* guess = guess_handler(handlers_, said.cause, words);
  ServiceHandler& handler = guess != nullptr ? *guess : *background_;
  ++handler.calls_open;
  call.from = this;
  call.site = handler.take_site(engine(), signature);
  calls_[&call] = {said.output.connection, &handler};
}

void ServiceNode::send(Call& call) {
  if (call.to != cluster_.gateway) static_cast<RedisCall&>(call).connection->busy = true;
  ++engine().result.round_trips;
  engine().send(call);
}

}  // namespace idemsim::live
