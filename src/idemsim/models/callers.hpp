// The callers, each of which submits its share of the operations one after another, and the users
// behind them, who try again when a caller has given up.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "idemsim/models/cluster.hpp"
#include "idemsim/models/operations.hpp"
#include "idemsim/models/options.hpp"

namespace idemsim {

class Submission;

class Callers {
 public:
  // Without `settles`, users never try again.
  Callers(Cluster& cluster, const CallerOptions& options, const WorkloadOptions& workload,
          Ratio declines, bool settles);
  ~Callers();

  // After the engine's begin_run. An empty list means every operation.
  void start(std::span<const OperationId> operations);

  // A final response has reached whoever waits for it.
  void answered(OperationId operation);
  void dead_lettered(OperationId operation);

 private:
  friend class Submission;
  class Node;

  struct Progress {
    Submission* leader = nullptr;
    const Request* issued = nullptr;  // At a key's owner, once the strategy has issued that key.
    std::uint32_t keys_made = 0;
  };

  void start_next(Node& node);
  void first_round_over(Endpoint& caller);
  void set_active(Node& node, bool active);
  [[nodiscard]] Node& node_of(OperationId operation) const;

  Cluster& cluster_;
  Engine& engine_;
  const CallerOptions& options_;
  const WorkloadOptions& workload_;
  Ratio declines_;
  bool settles_;
  Duration timeout_;
  std::uint32_t attempts_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<Progress> progress_;
  std::vector<Submission*> waiting_users_;
  std::vector<Submission*> long_sleepers_;  // Who would sleep through settling if a hold ended.
  std::uint32_t active_ = 0;
  bool shared_out_all_ = false;
};

}  // namespace idemsim
