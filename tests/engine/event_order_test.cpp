#include <algorithm>

#include "support.hpp"

namespace idemsim {

// Near events go round a wheel and far ones through a heap. Together they must act as one stable
// sort.
TEST(Events, FireByTimeAndThenInTheOrderTheyWereScheduled) {
  const FaultSpecs no_faults;
  Engine engine({1ms, 1ms, 1s, kDurationMax, 1'000'000}, no_faults);
  PlannedFaults faults({});
  engine.begin_run({.faults = &faults});

  Random random(7);
  std::vector<std::pair<Time, int>> scheduled;
  std::vector<std::pair<Time, int>> fired;
  std::function<void()> schedule_one = [&] {
    constexpr std::array kDelays{0, 1, 2, 63, 64, 65, 4031, 4095, 4096, 4097, 8192};
    const Duration delay(kDelays[random.below(kDelays.size())]);
    const int serial = static_cast<int>(scheduled.size());
    scheduled.emplace_back(engine.now() + delay, serial);
    engine.after(delay, [&, serial] {
      fired.emplace_back(engine.now(), serial);
      if (scheduled.size() < 20'000) schedule_one();
    });
  };
  for (int i = 0; i < 200; ++i) schedule_one();
  engine.run();

  std::ranges::sort(scheduled);
  EXPECT_EQ(fired.size(), 20'000U);
  EXPECT_EQ(fired, scheduled);
}

}  // namespace idemsim
