#include "idemsim/models/clients/redlock.hpp"

namespace idemsim {

Task<bool> Redlock::try_lock(Duration lease) {
  const Time began = ctx_.steady_now();
  std::uint32_t granted = 0;
  for (std::uint32_t node = 0; node < ctx_.redis.nodes(); ++node) {
    auto reply = co_await attempt(
        ctx_.redis.call_on(node, "SET", name_, token_, "NX", "PX", lease).within(node_timeout_));
    if (reply.ok() && *reply) ++granted;
  }
  const Duration drift = lease / 100 + Duration(2);
  if (granted > ctx_.redis.nodes() / 2 && ctx_.steady_now() - began + drift < lease) co_return true;
  co_await unlock();
  co_return false;
}

// A node that did not answer may have granted the lock, so ask them all.
Task<> Redlock::unlock() {
  for (std::uint32_t node = 0; node < ctx_.redis.nodes(); ++node) {
    co_await attempt(
        ctx_.redis.call_on(node, "DELEX", name_, "IFEQ", token_).within(node_timeout_));
  }
}

}  // namespace idemsim
