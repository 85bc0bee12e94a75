// Where a server gets its process. Starting one takes a hundred times as long as a run, so a
// search uses them again: a process that has "crashed" or finished its run is cut off, and is
// later brought to rest against an empty Redis. What a search finds is confirmed without that.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "idemsim/live/service/conversation.hpp"
#include "idemsim/live/service/core_pin.hpp"
#include "idemsim/live/service/run_tag.hpp"

namespace idemsim::live {

enum class Reuse : std::uint8_t {
  kNever,  // A crash is SIGKILL, and each life is a new process.
  kAcrossRuns,
};

enum class Naming : std::uint8_t {
  kPlain,
  kNewOnce,  // Names that the service has never seen, and the same ones in each run.
  kNewEachRun,
};

// Between runs, it is also the Redis that its process talks to.
class PooledProcess final : private InstantRedis, private redis::Listener {
 public:
  // Starts the process on `redis`, and waits until it listens.
  PooledProcess(const ServiceCommand& command, std::uint64_t seed, InstantRedis& redis);

  // Lets it finish its open requests and fire its timers. False if it cannot be used again.
  bool come_to_rest();
  // Does to `redis` what the process did when it started.
  void repeat_start(InstantRedis& redis) const;

  Conversation conversation;
  int core = -1;  // That it is pinned to.

 private:
  void wait_until_listening(std::chrono::seconds patience);

  redis::Session& open() override { return arena_.make<redis::Session>(); }
  redis::Reply execute(redis::Session& session, const RedisCommand& command) override;
  void close(redis::Session& session) override { store_->close(session); }
  void key_changed(std::string_view /*key*/, redis::Change /*change*/) override {}
  void pushed(redis::Session& subscriber, redis::Reply message) override {
    conversation.push(subscriber, message);
  }

  std::vector<RedisCommand> start_commands_;
  Arena arena_;
  std::unique_ptr<redis::Store> store_ = redis::make_model(arena_);
};

// Threads may share one.
class ProcessPool {
 public:
  ProcessPool(ServiceCommand command, Reuse reuse, Naming naming);

  [[nodiscard]] bool reuses() const { return reuse_ == Reuse::kAcrossRuns; }
  RunTag next_tag();
  // For a search with a job for each core. With fewer, the system places them better.
  void pin_jobs() { pins_jobs_ = true; }
  // Null unless jobs are pinned.
  std::unique_ptr<CorePin> pin_this_job() {
    return pins_jobs_ ? std::make_unique<CorePin>(pins_++) : nullptr;
  }
  // A process that listens, has no work in hand, and is attached to `redis`.
  std::unique_ptr<PooledProcess> acquire(InstantRedis& redis, std::uint64_t seed);
  void release(std::unique_ptr<PooledProcess> process);

  // Real time, summed over threads.
  [[nodiscard]] Duration time_starting() const { return Duration{time_starting_}; }

  // Throws an InputError with the output of the process that was released last.
  [[noreturn]] void fail(std::string_view problem);

 private:
  std::unique_ptr<PooledProcess> take_released();

  ServiceCommand command_;
  Reuse reuse_;
  Naming naming_;
  std::atomic<std::uint64_t> tag_;
  std::atomic<Duration::rep> time_starting_ = 0;
  bool pins_jobs_ = false;
  std::atomic<std::uint32_t> pins_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<PooledProcess>> released_;
};

}  // namespace idemsim::live
