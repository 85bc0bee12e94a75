// Shared by the tests of the engine, the strategies and the harness.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "idemsim/harness/check.hpp"
#include "idemsim/harness/conclusion.hpp"
#include "idemsim/idemsim.hpp"
#include "idemsim/scenarios/world.hpp"

namespace idemsim {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Strategy strategy_of(Handler handler) {
  return {.name = "test", .handler = std::move(handler)};
}

inline std::vector<std::string> violated(const CheckResult& result) {
  std::vector<std::string> names;
  names.reserve(result.violations.size());
  for (const Violation& violation : result.violations) names.push_back(violation.property);
  return names;
}

inline CheckResult check_runs(const Scenario& world, const Strategy& design, std::uint64_t runs) {
  return verify(world, design, {.runs = runs, .jobs = 1, .out = ""}).result;
}

// A fault at a step of the first handler of order-1, unless another actor is given.
inline Fault fault_at(FaultKind kind, std::uint32_t step, Point point,
                      std::optional<Duration> length = std::nullopt,
                      const std::string& actor = "order-1/attempt-1/copy-1") {
  return {kind, id_of_path(actor),
          step, point,
          0,    length ? std::optional(End{.after = *length}) : std::nullopt,
          actor};
}

// One run with exactly these faults.
struct PlannedRun {
  PlannedRun(Scenario world, const Strategy& design, std::vector<Fault> faults = {})
      : experiment(std::move(world), design), simulator(experiment) {
    const std::size_t planned = faults.size();
    for (const Finding& finding : simulator.replay({Seed{1}, std::move(faults)}, &trace).findings) {
      violated.emplace_back(finding.property);
    }
    EXPECT_EQ(simulator.fired().size(), planned) << "a planned fault had no site";
  }

  [[nodiscard]] const History& history() const { return simulator.history(); }

  // When each message whose text has `part` was sent.
  [[nodiscard]] std::vector<Duration> times_of(std::string_view part) const {
    std::vector<Duration> times;
    for (const Record& record : trace.records) {
      if (record.kind == Record::Kind::kMessage && record.text.find(part) != std::string::npos) {
        times.push_back(record.at.time_since_epoch());
      }
    }
    return times;
  }

  Experiment experiment;
  World simulator;
  Trace trace;
  std::vector<std::string> violated;
};

// One operation, and 1 ms for every message, so that times can be worked out by hand.
inline Scenario steady_world() {
  return Scenario()
      .set("workload.operations", "1")
      .set("cluster.latency", "1ms")
      .set("callers.jitter", "0%");
}

template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = (std::filesystem::temp_directory_path() / "idemsim-test-XXXXXX").string();
    path_ = mkdtemp(pattern.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path() const { return path_.string(); }
  std::string operator/(std::string_view name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace idemsim
