#include "idemsim/reports/diagram.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "idemsim/harness/check.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/reports/typesetting.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Diagram diagram_of(const Scenario& where, std::string_view strategy, std::string_view property) {
  const CheckResult result =
      check({where, find_named("strategy", strategy, builtin_strategies())}, {.runs = 300});
  const Violation* violation = result.find(property);
  if (violation == nullptr) throw std::runtime_error("it was not violated");
  return make_diagram(violation->episode, property, result);
}

TEST(Diagram, ShowsALeaseEndingInsideAPause) {
  const Diagram diagram = diagram_of(scenario("gc-pause"), "lock-cache", "duplicate-effect");
  const auto lease = std::ranges::find(diagram.spans, DiagramSpan::Kind::kKey, &DiagramSpan::kind);
  const auto pause = std::ranges::find(diagram.spans, DiagramSpan::Kind::kHalt, &DiagramSpan::kind);
  ASSERT_NE(lease, diagram.spans.end());
  ASSERT_NE(pause, diagram.spans.end());
  EXPECT_EQ(diagram.lanes[lease->lane].name, "redis");
  EXPECT_EQ(diagram.steps[lease->first].from, pause->lane);
  EXPECT_THAT(diagram.steps[lease->first].text, HasSubstr("NX PX 30000"));
  EXPECT_LT(pause->first, lease->last);
  EXPECT_LT(lease->last, pause->last);
  EXPECT_THAT(diagram.steps[lease->last].text, HasSubstr("which set it, is still paused"));
  ASSERT_EQ(diagram.steps[lease->last].changes.size(), 1);
  EXPECT_FALSE(diagram.steps[lease->last].changes[0].value);
  EXPECT_TRUE(diagram.steps.back().violation);
  EXPECT_THAT(diagram.steps.back().effects, ElementsAre("payment 2 (pay_2)"));
  EXPECT_THAT(to_mermaid(diagram), HasSubstr("EFFECT: payment 2 (pay_2)"));
}

TEST(Diagram, MarksTheEndOfTheRunWhenSomethingIsMissing) {
  const Diagram diagram =
      diagram_of(scenario("payment").with_faults({FaultKind::kCrash}), "token-replay", "stuck");
  EXPECT_EQ(diagram.steps.back().kind, DiagramStep::Kind::kEnding);
  EXPECT_EQ(std::ranges::count(diagram.steps, true, &DiagramStep::violation), 1);
}

TEST(Typesetting, WrapsByColumnsAndKeepsCharactersWhole) {
  EXPECT_THAT(wrap("GET result:order-1 now", 18, 3), ElementsAre("GET result:order-1", "now"));
  EXPECT_THAT(wrap("订单支付幂等", 5, 2), ElementsAre("订单", "支付…"));
}

}  // namespace
}  // namespace idemsim
