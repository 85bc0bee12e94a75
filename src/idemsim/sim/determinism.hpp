// Catches a strategy that is itself nondeterministic, by running a sample of seeds more than once:
// twice before the search, which shows a static, and again after it, which shows a clock.
#pragma once

#include <optional>
#include <vector>

#include "idemsim/sim/search.hpp"

namespace idemsim {

struct Divergence {
  Plan plan;
  Trace trace;  // The later run.
  Breach breach;
};

class DeterminismCheck {
 public:
  DeterminismCheck(std::function<Simulator&()> simulator, const Search& search)
      : simulator_(std::move(simulator)), search_(search) {}

  std::optional<Divergence> before();
  std::optional<Divergence> after();
  // Of the sample's steps. It differs between two builds of a strategy that behave differently.
  [[nodiscard]] std::uint64_t fingerprint() const;

 private:
  Trace trace_seed(std::size_t index);
  std::optional<Divergence> run_again(std::size_t index);

  std::function<Simulator&()> simulator_;
  const Search& search_;
  std::vector<Trace> traces_;
  Plan last_plan_;
};

// The first record at which two traces differ, and what each has there, in words.
struct Difference {
  RecordIndex record;
  std::string earlier;
  std::string later;
};
std::optional<Difference> find_difference(const Trace& earlier, const Trace& later);
// The same for two runs of one plan, as a breach.
std::optional<Breach> first_difference(const Trace& earlier, const Trace& later);

}  // namespace idemsim
