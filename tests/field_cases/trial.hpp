// Puts designs through the default search, under the faults that triggered a public bug.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include <gtest/gtest.h>
#include <idemsim/idemsim.hpp>

namespace field_cases {

using namespace idemsim;
using namespace std::chrono_literals;
using enum FaultKind;

class Trial {
 public:
  explicit Trial(FaultKinds trigger, Scenario world = scenario("payment"))
      : trigger_(trigger), world_(std::move(world)) {}

  // The smallest counterexample must need the trigger, or else it shows some other bug.
  [[nodiscard]] testing::AssertionResult violates(const Strategy& design,
                                                  const std::string& property) const {
    const Verification outcome = run(design, property);
    const Violation* violation = outcome.result.find(property);
    if (violation == nullptr) return testing::AssertionFailure() << "not found\n" << outcome;
    const auto is_trigger = [&](const Fault& fault) { return trigger_.has(fault.kind); };
    if (!trigger_.empty() && std::ranges::none_of(violation->episode.plan.faults, is_trigger))
      return testing::AssertionFailure() << "found without " << to_text(trigger_) << "\n"
                                         << outcome;
    // --gtest_output=xml then keeps each story.
    testing::Test::RecordProperty(
        design.name + ": " + property,
        "Found in " + std::to_string(violation->runs_to_find) + " runs.\n" + outcome.report);
    return testing::AssertionSuccess();
  }

  // With no property named, it must hold them all. An inconclusive search fails.
  [[nodiscard]] testing::AssertionResult holds(const Strategy& design,
                                               const std::string& property = "") const {
    return run(design, property);
  }

 private:
  [[nodiscard]] Verification run(const Strategy& design, const std::string& property) const {
    Scenario world = under(world_, design, trigger_);
    if (!property.empty()) world.check = {property};
    return verify(world, design, {.out = ""});
  }

  FaultKinds trigger_;
  Scenario world_;
};

}  // namespace field_cases
