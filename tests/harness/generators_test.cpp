#include <rapidcheck/detail/TestListenerAdapter.h>

#include "idemsim/rapidcheck.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

// Seeded, so that these tests do the same every time.
template <class Testable>
bool holds_for_all(int cases, Testable testable) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  rc::detail::TestListenerAdapter quiet;
  return rc::detail::checkTestable(testable, rc::detail::TestMetadata(), parameters, quiet)
      .template is<rc::detail::SuccessResult>();
}

Verification verify_briefly(const Scenario& world, std::string_view name) {
  return verify(world, strategy(name), {.runs = 100, .jobs = 1, .out = ""});
}

}  // namespace

TEST(Generators, IdempotencyKeyHoldsInEveryConfiguration) {
  std::string last_report;
  const bool held = holds_for_all(15, [&] {
    const Verification result =
        verify_briefly(*gen::scenarios(scenario("payment")), "idempotency-key");
    last_report = result.report;
    RC_ASSERT(result);
  });
  EXPECT_TRUE(held) << last_report;
}

TEST(Generators, AFailureEndsAtTheSmallestConfigurationAndSchedule) {
  Scenario smallest;
  std::size_t faults = 0;
  EXPECT_FALSE(holds_for_all(15, [&] {
    const Scenario world = *gen::scenarios(scenario("payment").set("check", "duplicate-effect"));
    const Verification result = verify_briefly(world, "lock-cache");
    if (!result) {
      smallest = world;
      faults = result.result.violations.at(0).episode.plan.faults.size();
    }
    RC_ASSERT(result);
  }));
  EXPECT_EQ(smallest.workload.operations, 1U);
  EXPECT_EQ(smallest.callers.count, 1U);
  EXPECT_EQ(smallest.faults.enabled().size(), 3U);
  EXPECT_EQ(faults, 1U);
}

}  // namespace idemsim
