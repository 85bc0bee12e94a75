#include "idemsim/live/process/process_clock.hpp"

#include <thread>

#include <gtest/gtest.h>

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

class OnTheClock : public testing::TestWithParam<const char*> {
 protected:
  std::string run(const std::string& script) {
    ChildProcess child({.arguments = {"sh", "-c", script}, .environment = clock.environment()},
                       folder);
    child.wait_until("end", 30s, [&] { return child.exit_status() == 0; });
    return child.output();
  }

  TempFolder folder;
  ProcessClock clock{folder};
};

TEST_P(OnTheClock, AWaitEndsWhenItIsDueAndNoSooner) {
  ChildProcess child(
      {.arguments = {IDEMSIM_TIMED_WAIT, GetParam()}, .environment = clock.environment()}, folder);
  child.wait_until("wait", 30s, [&] { return clock.next_wake() == 1h; });
  clock.set(kWallStart + 1h - 1ms);
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(child.exit_status(), std::nullopt);
  EXPECT_EQ(clock.next_wake(), 1ms);

  clock.set(kWallStart + 1h);
  child.wait_until("wake", 30s, [&] { return child.exit_status() == 0; });
  EXPECT_EQ(child.output(), "3600");
}

INSTANTIATE_TEST_SUITE_P(Waits, OnTheClock,
                         testing::Values("sleep", "poll", "epoll", "select", "monotonic_condition",
                                         "wall_condition", "semaphore", "futex", "alarm"),
                         [](const auto& wait) { return wait.param; });

TEST_F(OnTheClock, DescendantsReadTheWallClock) {
  EXPECT_FALSE(clock.attached());
  clock.set(kWallStart + 36h);
  EXPECT_EQ(run("date -u +%FT%T"), "2026-01-02T12:00:00\n");
  EXPECT_TRUE(clock.attached());
}

TEST_F(OnTheClock, AStepBackIsNoTimeForTimers) {
  clock.set(kWallStart + 5s);
  clock.set(kWallStart);
  EXPECT_EQ(clock.uptime(), 5s);
  EXPECT_EQ(clock.wall(), kWallStart);
}

TEST_F(OnTheClock, TheWaitOfAKilledProcessIsForgotten) {
  {
    ChildProcess child({.arguments = {"sleep", "60"}, .environment = clock.environment()}, folder);
    child.wait_until("sleep", 30s, [&] { return clock.next_wake().has_value(); });
  }
  EXPECT_EQ(clock.next_wake(), std::nullopt);
}

TEST_F(OnTheClock, RandomBytesFollowTheSeed) {
  for (const char* script : {"head -c 16 /dev/urandom", "shuf -i 1-1000000000 -n 4"}) {
    const auto draw = [&](std::uint64_t seed) {
      clock.seed_randomness(seed);
      return run(script);
    };
    EXPECT_EQ(draw(1), draw(1)) << script;
    EXPECT_NE(draw(1), draw(2)) << script;
  }
}

}  // namespace
}  // namespace idemsim::live
