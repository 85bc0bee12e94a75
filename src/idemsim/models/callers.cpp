#include "idemsim/models/callers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/models/submission.hpp"

namespace idemsim {

namespace {

void prefetch(const Operation& operation) {
  constexpr std::size_t kCacheLine = 64;
  for (std::size_t at = 0; at < sizeof operation; at += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const char*>(&operation) + at);
}

}  // namespace

class Callers::Node final : public Endpoint {
 public:
  Node(Engine& engine, std::uint32_t index)
      : Endpoint(engine, fmt::format("caller-{}", index + 1), Role::kCaller) {}

  void receive(Message& message) override { Submission::on_response(message); }

  std::vector<OperationId> operations;
  std::size_t next = 0;
  bool active = false;
};

Callers::Callers(Cluster& cluster, const CallerOptions& options, const WorkloadOptions& workload,
                 Ratio declines, bool settles)
    : cluster_(cluster),
      engine_(cluster.engine),
      options_(options),
      workload_(workload),
      declines_(declines),
      settles_(settles),
      timeout_(options.timeout_or_default()),
      attempts_(options.attempts_or_default()),
      progress_(workload.operations) {
  for (std::uint32_t index = 0; index < std::min(options.count, workload.operations); ++index) {
    nodes_.push_back(std::make_unique<Node>(engine_, index));
  }
  engine_.on_expiry = [this] {
    if (!engine_.faults.aimed()) return;
    for (Submission* user : waiting_users_) user->on_expiry();
    waiting_users_.clear();
  };
  engine_.on_release = [this] {
    for (Submission* user : long_sleepers_) user->try_again_now();
    long_sleepers_.clear();
  };
}

Callers::~Callers() = default;

Callers::Node& Callers::node_of(OperationId operation) const {
  const auto count = static_cast<std::uint32_t>(nodes_.size());
  return *nodes_[(workload_.undo ? raw(operation) / 2 : raw(operation)) % count];
}

void Callers::start(std::span<const OperationId> operations) {
  std::ranges::fill(progress_, Progress{});
  waiting_users_.clear();
  long_sleepers_.clear();
  active_ = 0;
  // Sharing out every operation gives the same lists in each run.
  if (!operations.empty() || !shared_out_all_) {
    for (const auto& node : nodes_) node->operations.clear();
    for (const Operation& operation : cluster_.operations.all()) {
      const OperationId id = operation.request.operation;
      if (operations.empty() || std::ranges::binary_search(operations, id))
        node_of(id).operations.push_back(id);
    }
    shared_out_all_ = operations.empty();
  }
  for (const auto& node : nodes_) {
    node->next = 0;
    node->active = false;
    start_next(*node);
  }
}

void Callers::start_next(Node& node) {
  if (node.next == node.operations.size()) return set_active(node, false);
  const OperationId id = node.operations[node.next];
  const Operation& operation = cluster_.operations[id];
  if (operation.undoes_previous &&
      engine_.history[OperationId{raw(id) - 1}].answered_at == kNever) {
    return set_active(node, false);
  }
  set_active(node, true);
  // Among 100,000 operations, the next one is far from any cache.
  if (++node.next < node.operations.size())
    prefetch(cluster_.operations[node.operations[node.next]]);
  OperationEntry& entry = engine_.history[id];
  entry.started = true;
  entry.started_at = engine_.now();
  entry.key_rival = operation.key_rival;
  entry.declined = declines_ != Ratio() && engine_.random(operation.actor.id, 1).chance(declines_);
  auto& leader = engine_.arena.make<Submission>(*this, node, operation.actor, true);
  progress_[raw(id)].leader = &leader;
  leader.begin_round();
}

void Callers::first_round_over(Endpoint& caller) {
  auto& node = static_cast<Node&>(caller);
  if (workload_.think == Duration(0) || node.next == node.operations.size())
    return start_next(node);
  engine_.after(workload_.think, [this, &node] { start_next(node); });
}

void Callers::set_active(Node& node, bool active) {
  if (std::exchange(node.active, active) == active) return;
  if (active) {
    if (active_++ == 0) engine_.begin_disturbance();
    return;
  }
  if (--active_ > 0) return;
  if (engine_.faults.aimed()) return engine_.end_disturbance();
  // Faults at a rate would never end by themselves. They last a little longer than the callers, to
  // reach relays and consumers too.
  engine_.after(std::chrono::seconds(1), [this] {
    if (active_ == 0) engine_.faults.disarm();
    engine_.end_disturbance();
  });
}

void Callers::answered(OperationId operation) {
  OperationEntry& entry = engine_.history[operation];
  if (entry.answered_at != kNever) return;
  entry.answered_at = engine_.now();
  // A deferred effect gets the whole settling time after its answer.
  engine_.postpone_settling();
  engine_.faults.observed({&cluster_.operations[operation].actor});
  if (workload_.undo && !node_of(operation).active) start_next(node_of(operation));
}

void Callers::dead_lettered(OperationId operation) {
  progress_[raw(operation)].leader->on_dead_letter();
}

}  // namespace idemsim
