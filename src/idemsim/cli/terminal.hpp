// Standard output, the progress line and Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <string_view>

namespace idemsim {

// Throws if it cannot be written, so that a full disk or a closed pipe never ends in status 0.
void print_out(std::string_view text);

// From now on, a first SIGINT or SIGTERM only sets the flag. A second one kills.
const std::atomic<bool>& catch_interrupt();

// One line on standard error, if that is a terminal. It is gone when this is.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // Whether it is time to show() again.
  [[nodiscard]] bool due() const;
  void show(std::string_view text);

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace idemsim
