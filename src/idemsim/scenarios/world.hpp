// The nodes that an experiment describes, built once for a thread and reset for each run.
#pragma once

#include <memory>
#include <vector>

#include "idemsim/models/callers.hpp"
#include "idemsim/models/cluster.hpp"
#include "idemsim/models/operations.hpp"
#include "idemsim/scenarios/experiment.hpp"
#include "idemsim/sim/engine.hpp"

namespace idemsim {

class World final : public Simulator {
 public:
  // Throws InputError if a schema cannot be set up.
  explicit World(const Experiment& experiment);
  ~World() override;

  const RunResult& run(const RunSpec& spec) override;
  [[nodiscard]] std::vector<Fault> fired() const override { return engine_.faults.fired(); }

  // Of the last run.
  [[nodiscard]] const History& history() const { return engine_.history; }
  [[nodiscard]] std::size_t stored_bytes() const;
  [[nodiscard]] Cluster& cluster() { return cluster_; }

 private:
  template <class Node>
  Node* own(std::unique_ptr<Node> node);
  void add_stores();
  void judge();
  void judge_own_properties();
  void note_finding(std::string_view property);

  const Experiment& experiment_;
  Engine engine_;
  Operations operations_;
  Cluster cluster_;
  Callers callers_;
  std::vector<std::unique_ptr<Endpoint>> nodes_;
  std::vector<const BuiltinProperty*> properties_;
  std::vector<Breach> breaches_;
};

}  // namespace idemsim
