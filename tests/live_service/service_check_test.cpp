#include "idemsim/live/service/service_check.hpp"

#include <gmock/gmock.h>

#include "idemsim/live/process/temp_folder.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using enum FaultKind;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

ServiceCommand redlock() { return {"node '" IDEMSIM_REDLOCK "'"}; }

ServiceCommand odd_service(const std::string& name) {
  return {"node '" IDEMSIM_SOURCE_DIR "/tests/live_service/service.cjs' " + name};
}

Scenario one_payment(FaultKinds faults) {
  return scenario("payment").set("workload.operations", "1").with_faults(faults);
}

CheckResult search(const ServiceCommand& command, const Scenario& scenario, std::uint64_t runs) {
  return check_service(command, scenario, {.runs = runs, .jobs = 1});
}

std::string refusal(const ServiceCommand& command) {
  try {
    search(command, one_payment({kDrop}), 1);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

class RedlockChargesTwice : public testing::TestWithParam<FaultKind> {};

TEST_P(RedlockChargesTwice, AndItsFileTellsTheSameStory) {
  const CheckResult found =
      search(redlock(), one_payment({GetParam()}).set("check", "duplicate-effect"), 30);
  const Violation* violation = found.find("duplicate-effect");
  ASSERT_NE(violation, nullptr);
  ASSERT_EQ(violation->episode.plan.faults.size(), 1);
  EXPECT_THAT(violation->episode.story, HasSubstr("lock:order-1 expired"));
  EXPECT_THAT(violation->counterexample, testing::Not(HasSubstr("redlock.js")));

  const CheckResult again =
      replay_service(redlock(), parse_counterexample(violation->counterexample, "saved.json"));
  ASSERT_EQ(again.verdict, Verdict::kViolated);
  EXPECT_EQ(again.violations[0].episode.trace.records, violation->episode.trace.records);
}

INSTANTIATE_TEST_SUITE_P(After, RedlockChargesTwice, testing::Values(kPause, kCrash),
                         [](const auto& fault) { return std::string(name_of(fault.param)); });

TEST(Service, ThatPassesItsKeyOnHoldsForAnyNumberOfJobs) {
  const CheckResult one = search(odd_service("correct"), scenario("payment"), 60);
  EXPECT_EQ(one.verdict, Verdict::kHeld);
  EXPECT_FALSE(one.bounds.faults.has(kCancel));
  EXPECT_THAT(one.notes, Contains(HasSubstr("Not searched: cancel, error")));
  const CheckResult two =
      check_service(odd_service("correct"), scenario("payment"), {.runs = 60, .jobs = 2});
  EXPECT_EQ(two.tally.digest, one.tally.digest);
}

TEST(Service, KeepsItsMemoryForOneLifeOnly) {
  const auto verdict_under = [](FaultKinds faults) {
    return search(odd_service("remembers-in-memory"),
                  one_payment(faults).set("cluster.servers", "1"), 20);
  };
  EXPECT_EQ(verdict_under({kDrop}).verdict, Verdict::kHeld);
  EXPECT_NE(verdict_under({kCrash}).find("duplicate-effect"), nullptr);
}

TEST(Service, ThatAnswersBeforeItChargesLosesThePaymentInACrash) {
  EXPECT_NE(search(odd_service("answers-first"), one_payment({kCrash}), 20).find("lost-effect"),
            nullptr);
}

TEST(Service, WithAStoreOfItsOwnGetsTheSameVerdictEachTime) {
  const TempFolder store;
  const ServiceCommand command = odd_service("remembers-on-disk " + store.path().string());
  for (int time = 0; time < 2; ++time) {
    const CheckResult found = search(command, one_payment({kCrash, kDuplicate}), 20);
    const Violation* violation = found.find("duplicate-effect");
    ASSERT_NE(violation, nullptr);
    const Counterexample saved = parse_counterexample(violation->counterexample, "saved.json");
    EXPECT_NE(replay_service(command, saved).find("duplicate-effect"), nullptr);
  }
}

TEST(Service, AFindingThatDoesNotRepeatIsInconclusive) {
  const CheckResult result =
      search(odd_service("wears-out"), one_payment({kDrop}).set("cluster.servers", "1"), 30);
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_THAT(result.doubts, Contains(HasSubstr("Not confirmed: duplicate-effect")));
}

TEST(Service, RunsItsTimersAfterTheAnswer) {
  EXPECT_NE(search(odd_service("charges-again-later"), one_payment({}), 1).find("duplicate-effect"),
            nullptr);
}

TEST(Service, MaySpinOnTheClock) {
  EXPECT_EQ(search(odd_service("waits-for-the-clock"), one_payment({kDrop}), 4).verdict,
            Verdict::kHeld);
}

TEST(Service, GetsEveryMessageAfterItsSubscription) {
  // With no fault and a patient caller, only a lost message can cause a retry.
  const Scenario patient = scenario("payment").with_faults({}).set("callers.timeout", "1m");
  const CheckResult result = search(odd_service("waits-for-a-message"), patient, 40);
  EXPECT_TRUE(result.violations.empty());
  EXPECT_EQ(result.tally.exercised.repeated_requests, 0);
}

TEST(Service, ThatIsBrokenGetsAMessageWithItsOutput) {
  EXPECT_THAT(refusal({"no-such-program"}), AllOf(HasSubstr("status 127"), HasSubstr("not found")));
  EXPECT_THAT(refusal(odd_service("exits")),
              AllOf(HasSubstr("status 7"), HasSubstr("out of luck")));
  EXPECT_THAT(refusal(odd_service("never-charges")),
              AllOf(HasSubstr("never charged"), HasSubstr("answered done"), HasSubstr("no card")));
  EXPECT_THAT(refusal(odd_service("never-answers")), HasSubstr("gave no answer"));
  EXPECT_THAT(refusal(odd_service("blocks")), HasSubstr("BLPOP"));
}

TEST(Service, ThatHangsGetsAMessageWithItsOutput) {
  const std::chrono::seconds patience{1};
  EXPECT_THAT(refusal({odd_service("spins").text, patience}),
              AllOf(HasSubstr("hangs"), HasSubstr("thinking")));
  EXPECT_THAT(refusal({"echo starting; sleep infinity", patience}),
              AllOf(HasSubstr("did not listen"), HasSubstr("starting")));
}

}  // namespace
}  // namespace idemsim::live
