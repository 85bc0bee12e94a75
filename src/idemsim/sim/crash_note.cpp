#include "idemsim/sim/crash_note.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <mutex>
#include <optional>
#include <string_view>

#include <unistd.h>

namespace idemsim {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr std::size_t kSignalStackSize = std::size_t{256} << 10;

thread_local std::optional<Seed> running_seed;
std::mutex handlers_mutex;
int handler_users = 0;
std::array<struct sigaction, kFatalSignals.size()> previous_handlers;

void restore_handlers() {
  for (std::size_t i = 0; i < kFatalSignals.size(); ++i)
    sigaction(kFatalSignals[i], &previous_handlers[i], nullptr);
}

void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (running_seed) {
    std::array<char, 128> line;
    char* end =
        std::ranges::copy(std::string_view("idemsim: the process crashed in the run with seed "),
                          line.data())
            .out;
    end = std::to_chars(end, line.end() - 1, raw(*running_seed)).ptr;
    *end++ = '\n';
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, line.data(), static_cast<std::size_t>(end - line.data()));
  }
  restore_handlers();
  // A faulting instruction runs again by itself, which gives the next handler the true context.
  if (info->si_code <= 0) static_cast<void>(raise(signal));
}

}  // namespace

CrashNote::CrashNote() : stack_(std::make_unique_for_overwrite<char[]>(kSignalStackSize)) {
  const stack_t stack{.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = kSignalStackSize};
  sigaltstack(&stack, &previous_stack_);
  const std::lock_guard lock(handlers_mutex);
  if (handler_users++ > 0) return;
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (std::size_t i = 0; i < kFatalSignals.size(); ++i)
    sigaction(kFatalSignals[i], &action, &previous_handlers[i]);
}

CrashNote::~CrashNote() {
  sigaltstack(&previous_stack_, nullptr);
  const std::lock_guard lock(handlers_mutex);
  if (--handler_users == 0) restore_handlers();
}

CrashNote::Run::Run(Seed seed) { running_seed = seed; }
CrashNote::Run::~Run() { running_seed.reset(); }

}  // namespace idemsim
