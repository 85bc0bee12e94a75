// What searching and shrinking need of a world: run it, and say what was found.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "idemsim/sim/fault_source.hpp"
#include "idemsim/sim/injector.hpp"
#include "idemsim/sim/property.hpp"
#include "idemsim/sim/trace.hpp"

namespace idemsim {

class StateKeys;

// Findings about the strategy's own code, reported like properties. The first one ends a search.
inline constexpr std::string_view kException = "exception";
inline constexpr std::string_view kEndlessLoop = "endless-loop";
inline constexpr std::string_view kNondeterminism = "nondeterminism";

constexpr bool is_defect(std::string_view name) {
  return name == kException || name == kEndlessLoop || name == kNondeterminism;
}

struct RunSpec {
  Seed seed{};
  FaultSource* faults = nullptr;
  std::span<const OperationId> operations;  // Empty means all.
  // Holds and users' retries are aimed at moments. Only `measure` turns this off.
  bool aimed = true;
  Pruning pruning{.pile_ups = false};
  Trace* trace = nullptr;
  StateKeys* states = nullptr;
  std::uint64_t events_max = UINT64_MAX;  // If below the world's own limit.
};

struct Finding {
  std::string_view property;  // Lives as long as the scenario.
  Breach first;
  std::uint32_t operations;  // How many breach it.
};

// What a verdict of `held` rests on.
struct Exercised {
  std::array<std::uint64_t, kFaultKindCount> faults{};  // Fired, by kind.
  FaultKinds kinds_with_sites;
  std::uint64_t completed_operations = 0;  // With an effect and a final response.
  std::uint64_t repeated_requests = 0;
  std::uint64_t overlapping_requests = 0;
  std::uint64_t leases_expired_under_holder = 0;

  Exercised& operator+=(const Exercised& other);
};

struct RunResult {
  std::vector<Finding> findings;
  std::vector<std::string_view> reached;  // The scenario's own properties that were true.
  std::uint64_t messages = 0;             // Delivered.
  std::uint64_t round_trips = 0;          // From servers to stores.
  std::uint64_t digest = 0;
  Exercised exercised;
  bool defect = false;
  bool cut_short = false;  // By the limit on events.

  [[nodiscard]] const Finding* find(std::string_view property) const;
  void clear();
};

class Simulator {
 public:
  virtual ~Simulator() = default;

  // The result is valid until the next run.
  virtual const RunResult& run(const RunSpec& spec) = 0;
  // The last run's faults, as a plan that repeats it exactly.
  [[nodiscard]] virtual std::vector<Fault> fired() const = 0;

  const RunResult& replay(const Plan& plan, Trace* trace = nullptr);
};

// Each worker thread makes its own.
using SimulatorFactory = std::function<std::unique_ptr<Simulator>()>;

}  // namespace idemsim
