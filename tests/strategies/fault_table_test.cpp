// Tests with Long in their name run in the release build only.
#include <algorithm>
#include <atomic>
#include <sstream>

#include "strategies/expected_failures.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

constexpr std::string_view kLetters = "DLMWS";

std::string letters_of(const Tally& tally) {
  std::string letters;
  for (std::size_t i = 0; i < kLetters.size(); ++i) {
    if (tally.violated.contains(kBuiltinProperties[i].name)) letters += kLetters[i];
  }
  return letters.empty() ? "-" : letters;
}

// What the runs of a default check find. With `enough`, it stops as soon as it has found that.
std::string found_in(const Experiment& experiment, Seed seed, const std::string& enough = "") {
  bool done = false;
  const Tally tally = search_randomly(
      {.make_simulator = experiment.simulators(),
       .faults = experiment.scenario.faults,
       .operations = experiment.scenario.workload.operations,
       .seed = seed,
       .jobs = 1,
       .interrupted = [&] { return done; },
       .on_progress = [&](const Tally& so_far,
                          double /*share*/) { done = letters_of(so_far) == enough; }},
      kDefaultRuns);
  EXPECT_FALSE(tally.defect || tally.cut_short);
  return letters_of(tally);
}

void expect_from_twenty_seeds(const Experiment& experiment, const std::string& expected) {
  for (std::uint64_t start = 1; start <= 20 && expected != "-"; ++start) {
    EXPECT_EQ(found_in(experiment, Seed{start * 1'000'000}, expected), expected)
        << "from seed " << start * 1'000'000;
  }
}

class LongFaultTable : public testing::TestWithParam<ExpectedFailures> {};

}  // namespace

TEST_P(LongFaultTable, PinsWhatFailsUnderEachFault) {
  const Strategy& design = strategy(GetParam().strategy);
  std::istringstream row{std::string(GetParam().by_fault)};
  for (const FaultInfo& fault : fault_catalogue()) {
    std::string expected;
    row >> expected;
    SCOPED_TRACE(fault.name);
    const Experiment experiment(under(scenario("payment"), design, {fault.kind}), design);
    EXPECT_EQ(found_in(experiment, Seed{1}), expected);
    expect_from_twenty_seeds(experiment, expected);
  }
}

TEST_P(LongFaultTable, ADefaultCheckWithAllFaultsFindsEveryFailureOfTheRow) {
  std::string expected;
  std::ranges::copy_if(kLetters, std::back_inserter(expected), [](char letter) {
    return GetParam().by_fault.find(letter) != std::string_view::npos;
  });
  const Experiment experiment(scenario("payment"), strategy(GetParam().strategy));
  if (expected.empty()) expected = "-";
  EXPECT_EQ(found_in(experiment, Seed{1}), expected);
  expect_from_twenty_seeds(experiment, expected);
}

INSTANTIATE_TEST_SUITE_P(Strategies, LongFaultTable, testing::ValuesIn(kExpectedFailures),
                         [](const auto& row) {
                           std::string name(row.param.strategy);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

void PrintTo(const ExpectedFailures& row, std::ostream* stream) { *stream << row.strategy; }

}  // namespace idemsim
