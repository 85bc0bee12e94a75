#include "idemsim/models/clients/redisson_lock.hpp"

#include <algorithm>

#include <fmt/compile.h>

namespace idemsim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kResponseTimeout = 3s;
constexpr Duration kResendInterval = 1500ms;
constexpr int kResends = 3;

constexpr Failure kStrayUnlock{Failure::Kind::kRaised, kIllegalMonitorState, kIllegalMonitorState};

constexpr std::string_view kAcquire = R"(-- acquire
local lock, owner = KEYS[1], ARGV[1]
local left = redis.call('PTTL', lock)
if left ~= -2 and redis.call('HEXISTS', lock, owner) == 0 then return left end
redis.call('HINCRBY', lock, owner, 1)
redis.call('PEXPIRE', lock, ARGV[2])
return false)";

constexpr std::string_view kRenew = R"(-- renew
local mine = redis.call('HEXISTS', KEYS[1], ARGV[1])
return mine == 1 and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0)";

constexpr std::string_view kRelease = R"(-- release
local lock, owner = KEYS[1], ARGV[1]
local holds = tonumber(redis.call('HGET', lock, owner))
if not holds then return false end
if holds == 1 then
  redis.call('DEL', lock)
  redis.call('PUBLISH', 'redisson_lock__channel:{' .. lock .. '}', 0)
  return 1
end
redis.call('HSET', lock, owner, holds - 1)
redis.call('PEXPIRE', lock, ARGV[2])
return 0)";

// `make_call` gives the call afresh for each send.
template <class MakeCall>
Task<redis::Reply> with_resends(MakeCall make_call) {
  for (int resends = 0;; ++resends) {
    auto reply = co_await attempt(make_call().within(kResponseTimeout));
    const bool lost = reply.failed_with(Failure::Kind::kConnectionLost);
    if (resends == kResends || !(lost || reply.failed_with(Failure::Kind::kTimeout)))
      co_return co_await reply;
    // The client learns of a broken connection only when the response timeout passes.
    co_await Context::sleep(kResendInterval + (lost ? kResponseTimeout : 0ms));
  }
}

Task<redis::Reply> run_script(Context& ctx, std::string_view script, std::string_view lock,
                              std::string_view owner, Duration lease) {
  const auto make_call = [&] { return ctx.redis.call("EVAL", script, 1, lock, owner, lease); };
  const redis::Reply reply = co_await with_resends(make_call);
  if (ctx.redis.replicas() == 0) co_return reply;
  const redis::Reply synced = co_await ctx.redis.call("WAIT", ctx.redis.replicas(), 1s);
  if (!synced) co_await ctx.raise("none of the replicas were synced");
  co_return reply;
}

// It ends for good on a refusal or after one error, and the holder is never told.
Task<> renew_for_ever(Context& ctx, std::string lock, std::string owner, Duration lease) {
  for (bool held = true; held;) {
    co_await Context::sleep(std::max(lease / 3, 1ms));
    held = static_cast<bool>(co_await run_script(ctx, kRenew, lock, owner, lease));
  }
}

}  // namespace

RedissonLock::RedissonLock(Context& ctx, std::string name, Lease lease)
    : ctx_(ctx),
      name_(std::move(name)),
      owner_(fmt::format(FMT_COMPILE("{}:{}"), ctx.process_id(), ctx.thread_id())),
      lease_(lease) {}

Task<std::optional<Duration>> RedissonLock::try_acquire() {
  const redis::Reply left = co_await run_script(ctx_, kAcquire, name_, owner_, lease_.length);
  if (!left.nil()) co_return left.integer() < 0 ? kDurationMax : Duration(left.integer());
  if (holds_++ == 0 && lease_.renewed) {
    watchdog_ = ctx_.spawn("watchdog",
                           [lock = name_, owner = owner_, lease = lease_.length](Context& timer) {
                             return renew_for_ever(timer, lock, owner, lease);
                           });
  }
  co_return std::nullopt;
}

Task<> RedissonLock::lock() { co_await try_lock(kDurationMax); }

Task<bool> RedissonLock::try_lock(Duration wait) {
  const Time deadline = ctx_.steady_now() + wait;
  Signal* unlocked = nullptr;
  do {
    const std::optional<Duration> left = co_await try_acquire();
    if (!left) co_return true;
    if (ctx_.steady_now() >= deadline) break;
    if (unlocked == nullptr) {
      unlocked = co_await ctx_.redis.subscribe(
          fmt::format(FMT_COMPILE("redisson_lock__channel:{{{}}}"), name_));
    } else {
      // An expiry publishes nothing, so each waiter also has a timer.
      co_await Context::wait(*unlocked, std::min(*left, deadline - ctx_.steady_now()));
    }
  } while (ctx_.steady_now() < deadline);
  co_return false;
}

Task<> RedissonLock::unlock() {
  auto released = co_await attempt(run_script(ctx_, kRelease, name_, owner_, lease_.length));
  if (holds_ == 1) watchdog_.cancel();
  if (holds_ > 0) --holds_;
  const redis::Reply reply = co_await released;
  if (reply.nil()) co_await Raise(kStrayUnlock);
}

Task<bool> RedissonLock::is_locked() {
  const auto make_call = [this] { return ctx_.redis.call("EXISTS", name_); };
  co_return static_cast<bool>(co_await with_resends(make_call));
}

Task<bool> RedissonLock::is_held_by_current_thread() {
  const auto make_call = [this] { return ctx_.redis.call("HEXISTS", name_, owner_); };
  co_return static_cast<bool>(co_await with_resends(make_call));
}

}  // namespace idemsim
