// A whole property test in one call, for GoogleTest or any other framework.
//
//   TEST(Payments, AreIdempotent) { EXPECT_TRUE(verify(scenario("payment"), my_strategy)); }
//
// The environment overrides the options: IDEMSIM_SEED (that one run, unless IDEMSIM_RUNS is set
// too), IDEMSIM_RUNS, IDEMSIM_JOBS, IDEMSIM_REPLAY (a counterexample file), IDEMSIM_OUT and
// IDEMSIM_REGRESSIONS.
#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "idemsim/reports/results.hpp"
#include "idemsim/scenarios/experiment.hpp"

namespace testing {
class AssertionResult;
}

namespace idemsim {

struct VerifyOptions {
  std::optional<std::uint64_t> runs;  // Left out, 10,000.
  Seed seed{1};
  std::uint32_t jobs = 0;  // 0 means all cores.
  // Every plan of at most this many faults, in place of random runs.
  std::optional<std::uint32_t> exhaustive;
  // Where counterexamples are written. Empty writes none.
  std::string out = "idemsim-out";
  // The strategy's counterexamples in this folder are replayed before the search. Left out, it is
  // "counterexamples", if there is such a folder.
  std::optional<std::string> regressions;
  // With `exhaustive`: merges no states, and thins nothing out.
  bool unmerged = false;
};

// True only if the verdict is `held`.
struct [[nodiscard]] Verification {
  CheckResult result;
  std::string report;

  explicit operator bool() const { return result.verdict == Verdict::kHeld; }
  [[nodiscard]] bool violates(std::string_view property) const {
    return result.find(property) != nullptr;
  }

  // It is a template so that only those who use GoogleTest need it.
  template <std::same_as<testing::AssertionResult> Assertion>
  operator Assertion() const {
    return Assertion(static_cast<bool>(*this)) << "\n" << report;
  }
};

std::ostream& operator<<(std::ostream& stream, const Verification& verification);

// Throws InputError for a bad scenario, and for a command or statement that no model supports.
Verification verify(Scenario scenario, const Strategy& strategy, const VerifyOptions& options = {});

// The built-in strategy of that name. Throws InputError.
const Strategy& strategy(std::string_view name);

}  // namespace idemsim
