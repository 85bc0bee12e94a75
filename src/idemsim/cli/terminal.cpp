#include "idemsim/cli/terminal.hpp"

#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>

#include <sys/ioctl.h>
#include <unistd.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::atomic<bool> interrupt_seen = false;

constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

void print_out(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

const std::atomic<bool>& catch_interrupt() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return interrupt_seen;
}

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressLine::~ProgressLine() {
  if (shown_) static_cast<void>(std::fputs(kEraseLine, stderr));
}

bool ProgressLine::due() const {
  return on_terminal_ && std::chrono::steady_clock::now() - last_ > std::chrono::milliseconds(200);
}

void ProgressLine::show(std::string_view text) {
  // A line that wraps cannot be erased.
  winsize size{};
  const std::size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 10 ? size.ws_col : 80;
  static_cast<void>(std::fputs((kEraseLine + printable(text, columns - 4)).c_str(), stderr));
  shown_ = true;
  last_ = std::chrono::steady_clock::now();
}

}  // namespace idemsim
