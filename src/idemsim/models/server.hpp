// A process that runs a strategy's coroutines: a handler for each request, and background tasks.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "idemsim/models/cluster.hpp"
#include "idemsim/models/request_message.hpp"
#include "idemsim/sim/fiber.hpp"

namespace idemsim {

// A task's name becomes part of a site's path. Throws InputError if it cannot.
void check_task_name(std::string_view name);

class ServerFiber : public Fiber {
 public:
  ServerFiber(Server& server, Kind kind, const Actor& actor, const Request* request);

  Context context;
  Signal ended;

 protected:
  ~ServerFiber() = default;

  void on_return(Frame& root) override;
  void on_end(bool returned) override;
  [[nodiscard]] Server& server() const { return context.server_; }
};

class Server final : public Process {
 public:
  Server(Cluster& cluster, std::uint32_t index);

  void begin_run() override { boot(); }
  void end_run() override { lose_memory(); }
  void crash() override { lose_memory(); }
  void restart() override { boot(); }
  void receive(Message& message) override;

  ServerFiber& spawn(const Actor& actor, const Request* request,
                     std::function<Task<>(Context&)> task);
  void start_background(const BackgroundTask& task, const Label& label, std::uint32_t start);

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] std::uint32_t index() const { return index_; }
  Signal& pool() { return pool_; }
  std::shared_ptr<void>& memory_slot(const void* tag);
  std::uint32_t take_thread();
  void return_thread(std::uint32_t thread) { threads_busy_[thread - 1] = false; }
  Subscriptions& subscriptions() { return subscriptions_; }

 private:
  void boot();
  void lose_memory();
  void handle(RequestMessage& message);

  Cluster& cluster_;
  std::uint32_t index_;
  Actor actor_;
  const Actor* life_ = nullptr;
  std::vector<Label> background_labels_;
  Signal pool_;
  // A deque, since making one T may ask for another.
  std::deque<std::pair<const void*, std::shared_ptr<void>>> memory_;
  std::vector<bool> threads_busy_;
  Subscriptions subscriptions_;
};

}  // namespace idemsim
