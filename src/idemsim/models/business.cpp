#include <fmt/core.h>

#include "idemsim/models/cluster.hpp"
#include "idemsim/models/effect.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr Failure kBusinessError{Failure::Kind::kBusiness, "business error", {}};

bool business_fails(Fiber& fiber, Point point) {
  Injector& faults = fiber.engine().faults;
  Strike* strike = faults.offer(FaultKind::kError, fiber.last_site(), point);
  if (strike != nullptr && fiber.engine().tracing()) {
    const std::string what = fmt::format("business code failed {} its effect",
                                         point == Point::kBefore ? "before" : "after");
    faults.describe(*strike, fiber.process(), what, "the " + what);
  }
  return strike != nullptr;
}

// A gateway raises its own errors, so that it can remember them under the key.
Task<Response> watched_business(const Effect& effect, Fiber& fiber, Business business) {
  History& history = fiber.engine().history;
  const std::size_t entry = history.business.size();
  if (history.detailed) {
    history.business.push_back({business.request.operation, &fiber.actor(), fiber.engine().now()});
  }
  if (!effect.external && business_fails(fiber, Point::kBefore)) co_await Raise(kBusinessError);
  Response response = co_await effect.run(business);
  if (!effect.external && business_fails(fiber, Point::kApplied)) co_await Raise(kBusinessError);
  if (history.detailed) history.business[entry].ended = fiber.engine().now();
  co_return response;
}

}  // namespace

Task<Response> Context::run_business(Transaction* transaction, const GatewayKey* key) {
  if (request_ == nullptr) {
    throw InputError("business() needs a request; in a background task, call restore() first");
  }
  Engine& engine = fiber_.engine();
  const Business business(*this, *request_, transaction,
                          key != nullptr ? engine.arena.copy(key->text) : request_->key);
  if (engine.faults.armed().has(FaultKind::kError) || engine.history.detailed) {
    return watched_business(cluster_.effect, fiber_, business);
  }
  return cluster_.effect.run(business);
}

bool Context::effect_is_external() const { return cluster_.effect.external; }

std::uint32_t Business::index_of(std::string_view effect) const {
  const std::vector<EffectKind>& kinds = ctx.cluster_.effect.kinds;
  for (std::uint32_t index = 0; index < kinds.size(); ++index) {
    if (kinds[index].name == effect) return index;
  }
  return static_cast<std::uint32_t>(&find_named("effect", effect, kinds) - kinds.data());
}

SqlAwaiter Business::read(SqlCall& call) {
  call.business = true;
  return transaction_ != nullptr ? transaction_->send(call) : ctx.sql.send(call);
}

SqlAwaiter Business::apply(std::string_view effect, SqlCall& call) {
  call.operation = request.operation;
  call.effect = index_of(effect);
  return read(call);
}

GatewayAwaiter Business::charge(std::string_view effect, std::string_view key) {
  if (!ctx.cluster_.effect.external) {
    throw InputError("an effect that calls the gateway must be declared external");
  }
  GatewayCall& call = ctx.cluster_.gateway->make_charge(request, index_of(effect), key);
  call.business = true;
  return GatewayAwaiter(call);
}

}  // namespace idemsim
