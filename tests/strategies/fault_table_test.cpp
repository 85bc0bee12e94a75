// Tests with Long in their name run in the release build only.
#include <algorithm>
#include <atomic>
#include <sstream>

#include "strategies/expected_failures.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

constexpr std::string_view kLetters = "DLMWS";
constexpr std::string_view kSmallLetters = "dlmws";

// The properties that were violated, less those for which `expected` has only a small letter.
std::string letters_of(const Tally& tally, std::string_view expected) {
  std::string letters;
  for (std::size_t i = 0; i < kLetters.size(); ++i) {
    const bool optional = expected.find(kLetters[i]) == expected.npos &&
                          expected.find(kSmallLetters[i]) != expected.npos;
    if (tally.violated.contains(kBuiltinProperties[i].name) && !optional) letters += kLetters[i];
  }
  return letters;
}

std::string capitals_of(std::string_view expected) {
  std::string capitals;
  std::ranges::copy_if(kLetters, std::back_inserter(capitals),
                       [&](char letter) { return expected.find(letter) != expected.npos; });
  return capitals;
}

// What the runs of a default check find. With `hurry`, it stops once it has all that is expected.
std::string found_in(const Experiment& experiment, Seed seed, std::string_view expected,
                     bool hurry) {
  bool done = false;
  const auto note_progress = [&](const Tally& so_far, std::uint64_t /*runs*/, double /*share*/) {
    done = hurry && letters_of(so_far, expected) == capitals_of(expected);
  };
  const Tally tally = search_randomly({.make_simulator = experiment.simulators(),
                                       .faults = experiment.scenario.faults,
                                       .operations = experiment.scenario.workload.operations,
                                       .seed = seed,
                                       .jobs = 1,
                                       .interrupted = [&] { return done; },
                                       .on_progress = note_progress},
                                      kDefaultRuns);
  EXPECT_FALSE(tally.defect || tally.cut_short);
  return letters_of(tally, expected);
}

void expect_exactly_and_from_twenty_seeds(const Experiment& experiment, std::string_view expected) {
  const std::string capitals = capitals_of(expected);
  EXPECT_EQ(found_in(experiment, Seed{1}, expected, false), capitals);
  for (std::uint64_t start = 1; start <= 20 && !capitals.empty(); ++start) {
    EXPECT_EQ(found_in(experiment, Seed{start * 1'000'000}, expected, true), capitals)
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
    expect_exactly_and_from_twenty_seeds(experiment, expected);
  }
}

TEST_P(LongFaultTable, ADefaultCheckWithAllFaultsFindsEveryFailureOfTheRow) {
  expect_exactly_and_from_twenty_seeds({scenario("payment"), strategy(GetParam().strategy)},
                                       GetParam().by_fault);
}

TEST(DeepFailures, AnInterruptedWriteOfTheResultLandsAfterItsSuccessors) {
  const PlannedRun run(
      steady_world(), strategy("lock-cache"),
      {fault_at(FaultKind::kDuplicate, 0, Point::kRequest, 370ms, "order-1/attempt-1"),
       fault_at(FaultKind::kCancel, 4, Point::kRequest),
       fault_at(FaultKind::kDelay, 4, Point::kRequest, 300ms)});
  EXPECT_THAT(run.violated, ElementsAre("duplicate-effect", "response-mismatch"));
}

TEST(DeepFailures, FourLateRenewalsEndAWatchdog) {
  std::vector<Fault> faults{fault_at(FaultKind::kDelay, 3, Point::kRequest, 100s)};
  for (const std::uint32_t step : {2U, 4U, 6U, 8U}) {
    faults.push_back(fault_at(FaultKind::kDelay, step, Point::kRequest, 100s,
                              "order-1/attempt-1/copy-1/watchdog-1"));
  }
  EXPECT_THAT(PlannedRun(steady_world(), strategy("watchdog-cache"), faults).violated,
              Contains("duplicate-effect"));
}

INSTANTIATE_TEST_SUITE_P(Strategies, LongFaultTable, testing::ValuesIn(kExpectedFailures),
                         [](const auto& row) {
                           std::string name(row.param.strategy);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

void PrintTo(const ExpectedFailures& row, std::ostream* stream) { *stream << row.strategy; }

}  // namespace idemsim
