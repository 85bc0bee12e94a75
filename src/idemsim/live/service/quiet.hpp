// Tells when a process has done all that its input caused. Waiting for its first output, or for a
// stretch of silence, gives runs that do not repeat.
#pragma once

#include <chrono>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "idemsim/live/process/child_process.hpp"
#include "idemsim/live/process/descriptor.hpp"

namespace idemsim::live {

class QuietProbe {
 public:
  explicit QuietProbe(const ChildProcess& child);

  // Whether every thread of the child and its descendants sleeps, and none ran during the look.
  bool quiet();
  // Before an input. Spares the next look a listing for what other programs have started meanwhile.
  void expect_activity();
  // A quick look at the thread that was last seen awake.
  [[nodiscard]] bool surely_busy() const;
  // Of the processes that the last look found.
  [[nodiscard]] std::chrono::nanoseconds processor_time() const;

 private:
  void list_threads();
  [[nodiscard]] std::string newest_id() const;

  const ChildProcess& child_;
  Descriptor load_;
  std::optional<std::chrono::nanoseconds> quiet_at_;  // In processor time.
  std::string newest_id_;            // On the whole machine, when the threads were listed.
  std::vector<Descriptor> threads_;  // Their stat files. Those last seen awake come first.
  std::vector<clockid_t> clocks_;    // One a process.
};

}  // namespace idemsim::live
