// A server node whose work is done by a real process. Each Redis command, gateway call and response
// of the process is a step, where faults strike as they do for a strategy's coroutine.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "idemsim/live/service/handlers.hpp"
#include "idemsim/live/service/process_pool.hpp"
#include "idemsim/live/service/wake_schedule.hpp"
#include "idemsim/models/cluster.hpp"
#include "idemsim/models/redis_node.hpp"
#include "idemsim/scenarios/scenario.hpp"

namespace idemsim::live {

class ServiceNode final : public Endpoint, private InstantRedis {
 public:
  ServiceNode(Cluster& cluster, std::uint32_t index, ProcessPool& pool, ServiceOptions options);

  void begin_run() override;
  void end_run() override;
  void crash() override;
  void resume() override { engine().expect_deadline(next_deadline()); }
  void receive(Message& message) override;
  Time next_deadline() override { return condition().paused ? kNever : wake_at_; }
  void on_deadline() override;

 private:
  struct Said {
    Output output;
    ServiceHandler* cause;
  };
  struct Sent {
    ConnectionId connection;
    ServiceHandler* handler;
  };

  redis::Session& open() override;
  redis::Reply execute(redis::Session& session, const RedisCommand& command) override;
  void close(redis::Session& session) override;

  void start_process();
  void let_go();
  void catch_up();
  void listen(ServiceHandler* cause);
  void take_steps();
  void plan_wake();
  template <class Action>
  void step(const Site& site, FaultKinds faults, Action action);

  void on_request(RequestMessage& message);
  ServiceHandler* on_reply(Call& call);
  void on_redis_reply(RedisCall& call, ConnectionId connection);
  void on_push(const RedisPush& push);

  void call_redis(const Said& said);
  void call_gateway(const Said& said);
  void respond(const Output& output);
  void prepare(Call& call, const Said& said, std::span<const std::string> words,
               std::uint64_t signature);
  void send(Call& call);

  [[nodiscard]] Conversation& conversation() const { return process_->conversation; }
  [[nodiscard]] RedisNode& redis() const { return *cluster_.redis.front(); }

  Cluster& cluster_;
  ProcessPool& pool_;
  ServiceOptions options_;
  Actor actor_;
  RunTag tag_;
  std::unique_ptr<CorePin> pin_;  // The first server holds it for the job.
  // They remember this run's keys, so they must not come back in it.
  std::vector<std::unique_ptr<PooledProcess>> cut_off_;

  // The rest lasts for one life of the process, which begins with its first request.
  std::unique_ptr<PooledProcess> process_;
  ServiceHandler* background_ = nullptr;
  OpenHandlers handlers_;
  std::deque<Said> said_;  // Steps that are not taken yet. Only a pause leaves any here.
  std::map<const Call*, Sent> calls_;
  std::map<ConnectionId, std::deque<RedisCall*>> redis_lines_;  // The first call is in flight.
  std::map<const Call*, std::vector<const RedisPush*>> pushes_behind_;  // By the reply before them.
  std::vector<RedisConnection*> connections_;
  std::uint32_t charges_open_ = 0;
  WakeSchedule schedule_;
  Time caught_up_at_{};
  Time wake_at_ = kNever;
};

}  // namespace idemsim::live
