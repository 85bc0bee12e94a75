#include "idemsim/live/service/process_pool.hpp"

#include <algorithm>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/hash.hpp"

namespace idemsim::live {
namespace {

// Runs begin at a multiple of this in a process's uptime, so that its periodic timers keep their
// place in every run.
constexpr Duration kRunAlignment = std::chrono::minutes{1};

}  // namespace

PooledProcess::PooledProcess(const ServiceCommand& command, std::uint64_t seed, InstantRedis& redis)
    : conversation(command, seed) {
  conversation.attach(redis);
  wait_until_listening(command.patience);
  conversation.detach();
  if (!come_to_rest()) conversation.process.fail("calls Redis without end");
}

// The clock moves only while the process is quiet, so that every start takes the same virtual time.
void PooledProcess::wait_until_listening(std::chrono::seconds patience) {
  constexpr Duration kNap{5};
  ServiceProcess& process = conversation.process;
  for (Duration waited{}; waited < patience; waited += kNap) {
    if (!conversation.serve_instantly(&start_commands_)) process.fail("calls Redis without end");
    if (!process.clock().attached()) {
      process.fail("cannot load the virtual clock. Is the temporary folder mounted noexec?");
    }
    if (process.listening()) return;
    std::this_thread::sleep_for(kNap);  // It may be waiting for something real.
    process.let_pass(process.clock().next_wake().value_or(Duration{0}));
  }
  process.fail(fmt::format("did not listen on 127.0.0.1, at the port in PORT, within {}s",
                           patience.count()));
}

bool PooledProcess::come_to_rest() {
  ServiceProcess& process = conversation.process;
  arena_.reset();
  store_->reset(*this, {});
  conversation.attach(*this);
  for (Duration wait{0}; conversation.has_open_requests(); wait = 4 * wait + Duration{250}) {
    process.let_pass(wait);
    if (wait > std::chrono::hours{1} || !conversation.serve_instantly()) return false;
  }
  process.let_pass(2 * kRunAlignment - process.clock().uptime() % kRunAlignment);
  return conversation.serve_instantly();
}

void PooledProcess::repeat_start(InstantRedis& redis) const {
  redis::Session& session = redis.open();
  for (const RedisCommand& command : start_commands_) redis.execute(session, command);
  redis.close(session);
}

redis::Reply PooledProcess::execute(redis::Session& session, const RedisCommand& command) {
  bool wrote = false;
  return store_->execute(session, arena_.copy_each(command), conversation.process.clock().wall(),
                         wrote);
}

// The tags begin anywhere, since a service with a store of its own remembers earlier searches.
ProcessPool::ProcessPool(ServiceCommand command, Reuse reuse, Naming naming)
    : command_(std::move(command)),
      reuse_(reuse),
      naming_(naming),
      tag_(std::uint64_t{1'000'000'000} + std::random_device()()) {}

RunTag ProcessPool::next_tag() {
  if (naming_ == Naming::kPlain) return {};
  return RunTag(naming_ == Naming::kNewEachRun ? ++tag_ : tag_.load());
}

std::unique_ptr<PooledProcess> ProcessPool::acquire(InstantRedis& redis, std::uint64_t seed) {
  std::unique_ptr<PooledProcess> process;
  while ((process = take_released())) {
    try {
      if (process->come_to_rest()) break;
    } catch (const InputError&) {
      continue;  // No real Redis empties itself like that, so the service is not to blame.
    }
  }
  if (process) {
    process->repeat_start(redis);
  } else {
    const auto began = std::chrono::steady_clock::now();
    process = std::make_unique<PooledProcess>(command_, seed, redis);
    time_starting_ += (std::chrono::steady_clock::now() - began) / Duration{1};
  }
  if (const int core = sched_getcpu(); pins_jobs_ && std::exchange(process->core, core) != core)
    bring_along(process->conversation.process.child());
  process->conversation.process.clock().seed_randomness(mix(seed));
  process->conversation.attach(redis);
  return process;
}

void ProcessPool::release(std::unique_ptr<PooledProcess> process) {
  const std::lock_guard lock(mutex_);
  released_.push_back(std::move(process));
}

std::unique_ptr<PooledProcess> ProcessPool::take_released() {
  const std::lock_guard lock(mutex_);
  if (released_.empty()) return nullptr;
  const auto near =
      std::ranges::find(released_.rbegin(), released_.rend(), sched_getcpu(), &PooledProcess::core);
  const auto taken = std::prev(near != released_.rend() ? near.base() : released_.end());
  std::unique_ptr<PooledProcess> process = std::move(*taken);
  released_.erase(taken);
  return process;
}

void ProcessPool::fail(std::string_view problem) {
  const std::unique_ptr<PooledProcess> process = take_released();
  invariant(process != nullptr, "some process has been released");
  process->conversation.process.fail(problem);
}

}  // namespace idemsim::live
