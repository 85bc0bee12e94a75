#include "idemsim/sim/determinism.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr std::uint32_t kOperationsSampled = 32;
constexpr std::uint64_t kEventsSampled = 20'000;

// When a span or a fault ends is written in later, so a difference there is not the first one.
bool same_step(const Record& left, const Record& right) {
  return left.kind == right.kind && left.at == right.at && left.node == right.node &&
         left.peer == right.peer && left.actor == right.actor && left.text == right.text;
}

std::string step_in_words(const Trace& trace, std::size_t index) {
  if (index >= trace.records.size()) return "nothing more";
  const Record& record = trace.records[index];
  return fmt::format("{}'s {} at {}", trace.lane(record.node).name, quoted_text(record.text),
                     to_text(record.at.time_since_epoch()));
}

}  // namespace

std::optional<Difference> find_difference(const Trace& earlier, const Trace& later) {
  const auto [left, right] = std::ranges::mismatch(earlier.records, later.records, same_step);
  if (left == earlier.records.end() && right == later.records.end()) return std::nullopt;
  const auto index = static_cast<RecordIndex>(right - later.records.begin());
  return Difference{index, step_in_words(earlier, index), step_in_words(later, index)};
}

std::optional<Breach> first_difference(const Trace& earlier, const Trace& later) {
  const std::optional<Difference> found = find_difference(earlier, later);
  if (!found) return std::nullopt;
  return Breach{
      .headline = fmt::format("two runs of one seed differ at step {}: first {}, and then {}",
                              found->record + 1, found->earlier, found->later),
      .record = found->record < later.records.size() ? found->record : kNoRecord};
}

Trace DeterminismCheck::trace_seed(std::size_t index) {
  const Seed seed{raw(search_.seed) + index};
  SwarmFaults faults(search_.faults, seed, search_.operations);
  // A few operations show a static as well as a hundred thousand do, and a trace is costly.
  std::vector<OperationId> operations(std::min(search_.operations, kOperationsSampled));
  for (std::uint32_t i = 0; i < operations.size(); ++i) operations[i] = OperationId{i};
  Trace trace{.with_state = false};
  const RunResult& result = simulator_().run({.seed = seed,
                                              .faults = &faults,
                                              .operations = operations,
                                              .trace = &trace,
                                              .events_max = kEventsSampled});
  if (result.defect) trace.records.clear();
  last_plan_ = {seed, simulator_().fired(), std::move(operations)};
  return trace;
}

std::optional<Divergence> DeterminismCheck::run_again(std::size_t index) {
  Trace again = trace_seed(index);
  std::optional<Breach> breach = first_difference(traces_[index], again);
  if (!breach) return std::nullopt;
  return Divergence{last_plan_, std::move(again), std::move(*breach)};
}

std::optional<Divergence> DeterminismCheck::before() {
  for (std::size_t index = 0; index < std::max(2U, kOperationsSampled / search_.operations);
       ++index) {
    Trace trace = trace_seed(index);
    // The search itself reports a strategy that throws or never ends.
    if (trace.records.empty()) break;
    traces_.push_back(std::move(trace));
    if (auto divergence = run_again(index)) return divergence;
  }
  return std::nullopt;
}

std::uint64_t DeterminismCheck::fingerprint() const {
  std::uint64_t hash = 0;
  for (const Trace& trace : traces_) {
    for (const Record& record : trace.records) hash = mix(hash, hash_text(record.text));
  }
  return hash;
}

std::optional<Divergence> DeterminismCheck::after() {
  for (std::size_t index = 0; index < traces_.size(); ++index) {
    if (auto divergence = run_again(index)) return divergence;
  }
  return std::nullopt;
}

}  // namespace idemsim
