#include <gtest/gtest.h>
#include <idemsim/rapidcheck.hpp>

#include "claim_first.hpp"

using namespace idemsim;

TEST(Payments, AreIdempotentInAnyConfiguration) {
  EXPECT_TRUE(rc::check([] {
    const Scenario world = *gen::scenarios(scenario("payment"));
    RC_ASSERT(verify(world, claim_first(), {.runs = 200}));
  }));
}
