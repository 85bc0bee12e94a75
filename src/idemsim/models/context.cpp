#include "idemsim/models/context.hpp"

#include <fmt/compile.h>

#include "idemsim/models/cluster.hpp"
#include "idemsim/models/operations.hpp"
#include "idemsim/models/server.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {

void Job::cancel() const {
  if (fiber_ != nullptr) fiber_->kill();
}

bool Job::running() const { return fiber_ != nullptr && fiber_->alive(); }

Wait Job::join() const {
  if (fiber_ == nullptr) throw std::logic_error("join() of a Job that was never spawned");
  if (!fiber_->alive()) fiber_->ended.notify();
  return {fiber_->ended, kDurationMax};
}

const Request& Context::restore(std::string_view stored) {
  request_ = &cluster_.operations.restore(stored);
  return *request_;
}

const SettingValue* Context::find_setting(std::uint64_t hash) const {
  for (const DeclaredSetting& declared : cluster_.strategy.settings) {
    if (declared.hash == hash) return &declared.value;
  }
  return nullptr;
}

void Context::refuse_setting(std::string_view name) const {
  throw InputError(
      fmt::format("strategy {} reads the setting {} but does not declare it with that type",
                  quoted_text(cluster_.strategy.name), quoted_text(name)));
}

Raise Context::raise(std::string_view message) {
  Arena& arena = fiber_.engine().arena;
  return Raise(arena.make<Failure>(Failure{Failure::Kind::kRaised, arena.copy(message), {}}));
}

WallTime Context::now() {
  const WallTime reading = fiber_.engine().nodes.read_clock(server_, fiber_.take_site(1));
  fiber_.learn(reading.time_since_epoch());
  return reading;
}

Random Context::next_random() {
  // The top bit keeps these apart from the latencies of the same actor's messages.
  return fiber_.engine().random(fiber_.actor().id, std::uint64_t{1} << 63 | ++draws_);
}

std::string Context::random_id() {
  constexpr std::string_view kDigits = "0123456789abcdefghjkmnpqrstvwxyz";
  std::uint64_t bits = next_random().next();
  char id[8];
  for (char& digit : id) digit = kDigits[std::exchange(bits, bits >> 5) & 31];
  return {id, sizeof id};
}

Duration Context::random_duration(Duration min, Duration max) {
  const Duration drawn = next_random().between(min, std::max(min, max));
  fiber_.learn(drawn);
  return drawn;
}

std::shared_ptr<void>& Context::memory_slot(const void* tag) { return server_.memory_slot(tag); }

Job Context::spawn(std::string_view name, std::function<Task<>(Context&)> task) {
  check_task_name(name);
  Arena& arena = fiber_.engine().arena;
  const Actor actor(&fiber_.actor(), arena.make<Label>(arena.copy(name)), ++spawned_);
  return Job(server_.spawn(actor, request_, std::move(task)));
}

std::string Context::process_id() const {
  const std::uint32_t life = server_.condition().life;
  fiber_.learn(mix(server_.index(), life));
  return fmt::format(FMT_COMPILE("s{}.{}"), server_.index() + 1, life);
}

std::uint32_t Context::thread_id() {
  if (thread_ == 0) thread_ = server_.take_thread();
  fiber_.learn(thread_);
  return thread_;
}

std::uint32_t Context::worker_id() const {
  const std::uint32_t id = cluster_.options.shared_worker_id ? 0 : server_.index();
  fiber_.learn(id);
  return id;
}

}  // namespace idemsim
