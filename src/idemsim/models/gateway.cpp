#include "idemsim/models/gateway.hpp"

#include <fmt/core.h>

#include "idemsim/models/cluster.hpp"

namespace idemsim {
namespace {

constexpr Failure kGatewayError{Failure::Kind::kBusiness, "gateway error", "500"};

}  // namespace

std::string GatewayCall::describe() const {
  if (is_reply) return status == Status::kRetryable ? "500 gateway error" : std::string(body);
  if (!charges) return "GET /charges?order=" + request->operation_name;
  return fmt::format("POST /charges {}{}{}", request->operation_name,
                     key.empty() ? "" : " key=", key);
}

GatewayAwaiter GatewayClient::status(const Request& request) {
  return GatewayAwaiter(cluster_.gateway->make_query(request));
}

Gateway::Gateway(Engine& engine, const GatewayOptions& options)
    : Endpoint(engine, "gateway", Role::kGateway), options_(options) {
  engine.keep_time_for(*this);
}

GatewayCall& Gateway::make_query(const Request& request) {
  auto& call = engine().arena.make<GatewayCall>(request);
  call.to = this;
  call.timeout = options_.timeout;
  return call;
}

GatewayCall& Gateway::make_charge(const Request& request, std::uint32_t effect,
                                  std::string_view key) {
  GatewayCall& call = make_query(request);
  call.charges = true;
  call.can_land_late = true;
  call.effect = effect;
  call.key = key;
  return call;
}

void Gateway::begin_run() {
  if (!by_key_.empty()) by_key_.clear();
  expiries_.clear();
  expired_ = 0;
  charges_ = 0;
}

void Gateway::receive(Message& message) {
  auto& call = static_cast<GatewayCall&>(message);
  engine().faults.observed(call.site);
  const Answer answer = call.charges ? answer_charge(call) : answer_query(call);
  call.status = answer.status;
  call.body = answer.body;
  if (answer.status == Status::kRetryable) call.failure = &kGatewayError;
  // A charge that landed after its connection broke has nobody to answer.
  if (call.link == Link::kCall) engine().reply(call);
}

Gateway::Answer Gateway::answer_charge(const GatewayCall& call) {
  if (call.key.empty()) return charge(call);
  const OperationId operation = call.request->operation;
  if (const auto known = by_key_.find({call.effect, call.key}); known != by_key_.end()) {
    if (known->second.operation == operation) return known->second;
    return {operation, Status::kFailed, "key used with other parameters"};
  }
  const std::int64_t charges_before = charges_;
  const Answer answer = charge(call);
  Answer kept = answer;
  if (answer.status == Status::kRetryable && !options_.replay_errors) {
    if (charges_ == charges_before) return answer;
    kept = {operation, Status::kDone, engine().history.effects.back().id};
  }
  by_key_.emplace(std::pair(call.effect, call.key), kept);
  // A refusal is kept under its key too, with no charge to show it.
  if (StateKeys* states = engine().states()) states->wrote(call.site);
  if (options_.retention < kDurationMax) {
    expiries_.push_back({engine().now() + options_.retention, call.effect, call.key});
    engine().expect_deadline(expiries_.back().at);
  }
  return answer;
}

Gateway::Answer Gateway::charge(const GatewayCall& call) {
  const OperationId operation = call.request->operation;
  if (fails(call, Point::kBefore)) return {operation, Status::kRetryable, {}};
  if (engine().history[operation].declined) return {operation, Status::kFailed, "declined"};
  const std::string& prefix = engine().history.effect_kinds[call.effect].id_prefix;
  const std::string_view id =
      engine().arena.join(prefix.empty() ? std::string_view("ch_") : prefix, ++charges_);
  engine().record_effect(*this, call,
                         {.operation = operation, .kind = call.effect, .id = id, .changed = true});
  if (engine().tracing() && engine().trace()->with_state) {
    engine().record(Record::Kind::kState, *this, nullptr, std::string(id)).detail =
        call.request->operation_name;
  }
  engine().faults.changed(call.site);
  return {operation, fails(call, Point::kApplied) ? Status::kRetryable : Status::kDone, id};
}

Gateway::Answer Gateway::answer_query(const GatewayCall& call) const {
  const History& history = engine().history;
  Answer answer{call.request->operation, Status::kFailed, "no such charge"};
  for (std::uint32_t i = history[answer.operation].last_effect; i != kNoEntry;
       i = history.effects[i].previous) {
    if (history.effects[i].store == id())
      answer = {answer.operation, Status::kDone, history.effects[i].id};
  }
  return answer;
}

bool Gateway::fails(const GatewayCall& call, Point point) {
  Strike* strike = engine().faults.offer(FaultKind::kError, call.site, point);
  if (strike != nullptr && engine().tracing()) {
    const std::string what =
        fmt::format("failed {} charging", point == Point::kBefore ? "before" : "after");
    engine().faults.describe(*strike, *this, what, "the gateway " + what);
  }
  return strike != nullptr;
}

Time Gateway::next_deadline() {
  return expired_ < expiries_.size() ? expiries_[expired_].at : kNever;
}

void Gateway::on_deadline() {
  const Expiry& expiry = expiries_[expired_++];
  by_key_.erase({expiry.effect, expiry.key});
  if (engine().tracing())
    engine().record(Record::Kind::kDeadline, *this, nullptr,
                    fmt::format("forgot the key {}", expiry.key));
  engine().faults.expired();
}

}  // namespace idemsim
