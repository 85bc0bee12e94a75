#include "idemsim/models/server.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/models/redis_node.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr Label kServerLabel("server");
constexpr Label kLifeLabel("life");

// Sending the response is the handler's last step, and the event that takes it after a fault.
class HandlerFiber final : public ServerFiber, private Event {
 public:
  HandlerFiber(Server& owner, RequestMessage& message)
      : ServerFiber(owner, Kind::kHandler, message.accept(owner.engine()), message.request),
        message_(message) {}

 private:
  void on_return(Frame& root) override {
    if (failure != nullptr) {
      body_ = failure->message;
      return;
    }
    const Response& response = *static_cast<ValueFrame<Response>&>(root).value;
    status_ = response.status;
    body_ = engine().arena.copy(response.body);
  }

  void on_end(bool returned) override {
    ServerFiber::on_end(returned);
    if (!returned) return abandon();
    site_ = take_site(raw(status_) + 2U);
    life_ = server().condition().life;
    engine().faults.begin_response(actor());
    if (engine().faults.armed_at_step(false).empty() || !interrupted(site_, false, *this)) {
      respond();
    } else if (server().condition().down) {
      abandon();
    }
  }

  void fire(Engine& /*engine*/) override {
    const Condition& condition = server().condition();
    if (condition.down || condition.life != life_) return abandon();
    if (condition.paused) return server().defer(*this);
    respond();
  }

  void respond() {
    report_end();
    message_.respond(engine(), site_, status_, body_);
  }

  void abandon() {
    report_end();
    message_.abandon(engine());
  }

  RequestMessage& message_;
  std::string_view body_;
  Site site_;
  std::uint32_t life_ = 0;
  Status status_ = Status::kRetryable;
};

class HelperFiber final : public ServerFiber {
 public:
  using ServerFiber::ServerFiber;
};

class BackgroundFiber final : public ServerFiber {
 public:
  BackgroundFiber(Server& owner, const Actor& actor, const BackgroundTask& task)
      : ServerFiber(owner, Kind::kBackground, actor, nullptr), task_(task) {}

 private:
  void on_return(Frame& root) override {
    ServerFiber::on_return(root);
    if (failure != nullptr) server().start_background(task_, *actor().label, actor().number + 1);
  }

  const BackgroundTask& task_;
};

// A coroutine, so that a lambda's captures live as long as its task.
Task<> run_after(Duration delay, std::function<Task<>(Context&)> task, Context& context) {
  if (delay > Duration(0)) co_await attempt(Sleep(delay));
  co_await task(context);
}

}  // namespace

void check_task_name(std::string_view name) {
  if (name.empty() || name.find('/') != std::string_view::npos) {
    throw InputError(fmt::format("the task name {} is empty or has a slash", quoted_text(name)));
  }
}

ServerFiber::ServerFiber(Server& server, Kind kind, const Actor& actor, const Request* request)
    : Fiber(server, kind, actor), context(server.cluster(), server, *this, request) {}

// Nobody waits for this task's answer, so a mistake in its SQL or its commands would go unseen.
void ServerFiber::on_return(Frame& /*root*/) {
  if (failure == nullptr || failure->kind != Failure::Kind::kRejected) return;
  const bool bad_command =
      (failure->code == "ERR" || failure->code == "WRONGTYPE") && engine().faults.strikes().empty();
  if (!bad_command && !is_mistake(failure->code)) return;
  engine().stop_on_defect(
      kException, server(), &actor(),
      fmt::format("{} failed with {}", path_of(actor()), quoted_text(failure->message)));
}

void ServerFiber::on_end(bool /*returned*/) {
  context.sql.close();
  if (context.thread_ != 0) server().return_thread(context.thread_);
  ended.notify_all();
}

Server::Server(Cluster& cluster, std::uint32_t index)
    : Process(cluster.engine, fmt::format("server-{}", index + 1), Role::kServer),
      cluster_(cluster),
      index_(index),
      actor_(nullptr, kServerLabel, index + 1) {
  for (const BackgroundTask& task : cluster.strategy.background) {
    check_task_name(task.name);
    background_labels_.emplace_back(task.name);
  }
}

void Server::boot() {
  pool_ = Signal(cluster_.options.pool);
  if (background_labels_.empty()) return;
  life_ = &engine().arena.make<Actor>(&actor_, kLifeLabel, condition().life);
  for (std::size_t i = 0; i < background_labels_.size(); ++i) {
    const BackgroundTask& task = cluster_.strategy.background[i];
    if (index_ == 0 || task.on_every_server) start_background(task, background_labels_[i], 1);
  }
}

void Server::lose_memory() {
  Process::crash();
  if (!memory_.empty()) memory_.clear();
  threads_busy_.clear();
  subscriptions_.close();
}

void Server::receive(Message& message) {
  if (message.type == Message::Type::kCall) {
    auto& call = static_cast<Call&>(message);
    if (call.fiber != nullptr) call.fiber->on_reply(call);
  } else if (message.type == Message::Type::kRequest) {
    handle(static_cast<RequestMessage&>(message));
  } else {
    subscriptions_.deliver(static_cast<RedisPush&>(message));
  }
}

void Server::handle(RequestMessage& message) {
  using enum RequestMessage::Purpose;
  const Strategy& strategy = cluster_.strategy;
  const Handler& handler = message.purpose == kIssueKey ? strategy.issuer
                           : message.purpose == kEvent  ? strategy.consumer
                                                        : strategy.handler;
  auto& fiber = engine().arena.make<HandlerFiber>(*this, message);
  if (engine().states() != nullptr)
    fiber.learn(hash_text(message.request->key) + raw(message.purpose));
  fiber.start(*handler(fiber.context, *message.request).release());
}

ServerFiber& Server::spawn(const Actor& actor, const Request* request,
                           std::function<Task<>(Context&)> task) {
  auto& fiber = engine().arena.make<HelperFiber>(*this, Fiber::Kind::kHelper, actor, request);
  if (StateKeys* states = engine().states()) states->spawned(fiber.actor());
  fiber.start(*run_after(Duration(0), std::move(task), fiber.context).release());
  return fiber;
}

void Server::start_background(const BackgroundTask& task, const Label& label, std::uint32_t start) {
  const Duration delay = std::chrono::seconds(start > 1 ? 1 : 0);
  auto& fiber = engine().arena.make<BackgroundFiber>(*this, Actor(life_, label, start), task);
  fiber.start(*run_after(delay, task.run, fiber.context).release());
}

std::shared_ptr<void>& Server::memory_slot(const void* tag) {
  engine().keep_hidden_state();
  const auto found = std::ranges::find(memory_, tag, [](const auto& slot) { return slot.first; });
  return found != memory_.end() ? found->second : memory_.emplace_back(tag, nullptr).second;
}

// The lowest free one, so that a lock which a thread leaked is soon met by that thread again.
std::uint32_t Server::take_thread() {
  const auto free = std::find(threads_busy_.begin(), threads_busy_.end(), false);
  const auto index = static_cast<std::uint32_t>(free - threads_busy_.begin());
  if (free == threads_busy_.end()) threads_busy_.push_back(false);
  threads_busy_[index] = true;
  return index + 1;
}

}  // namespace idemsim
