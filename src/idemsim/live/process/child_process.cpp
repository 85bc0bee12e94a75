#include "idemsim/live/process/child_process.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

constexpr int kCannotRun = 127;  // As a shell reports it.

std::vector<pid_t> descendants_of(pid_t root) {
  std::vector<pid_t> found{root};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const auto& thread : threads_of(found[next])) {
      std::ifstream children(thread / "children");
      for (pid_t child = 0; children >> child;) found.push_back(child);
    }
  }
  found.erase(found.begin());
  return found;
}

bool become(const Account& account) {
  return setgroups(0, nullptr) == 0 && setgid(account.group) == 0 && setuid(account.user) == 0 &&
         chdir("/") == 0;
}

[[noreturn]] void execute(Command command, int output) {
  // Above the standard descriptors first, since `output` may be one of them.
  output = fcntl(output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const int ignored_here : {SIGPIPE, SIGXFSZ}) std::signal(ignored_here, SIG_DFL);
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, arguments.begin(), [](auto& a) { return a.data(); });
  if (!command.account || become(*command.account)) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // In case the keeper is killed too.
    execvp(arguments[0], arguments.data());
  }
  dprintf(STDERR_FILENO, "%s: %s\n", arguments[0], std::strerror(errno));
  _exit(kCannotRun);
}

// Reaps until `program` has ended, and returns its status. Returns nothing once the lifeline has
// closed, or after `timeout` milliseconds in which nothing happened.
std::optional<int> reap_until_exit(pid_t program, int lifeline, int timeout) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  const Descriptor signals(signalfd(-1, &child_ended, SFD_CLOEXEC));
  while (true) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    pollfd files[] = {{.fd = lifeline, .events = POLLIN}, {.fd = signals.get(), .events = POLLIN}};
    if (poll(files, 2, timeout) == 0 || files[0].revents != 0) return std::nullopt;
    signalfd_siginfo ignored;
    TEMP_FAILURE_RETRY(read(signals.get(), &ignored, sizeof ignored));
  }
}

// The keeper's work. As a subreaper it inherits every orphan, so nothing leaves its tree.
void supervise(const Command& command, int output, int lifeline) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t program = checked(fork(), "fork");
  if (program == 0) execute(command, output);

  const std::optional<int> status = reap_until_exit(program, lifeline, -1);
  if (!status) {
    kill(program, command.stop_signal);
    reap_until_exit(program, -1, 2000);
  }
  do {
    for (const pid_t process : descendants_of(getpid())) kill(process, SIGKILL);
  } while (wait(nullptr) > 0);
  if (status) send(lifeline, &*status, sizeof *status, MSG_NOSIGNAL);
}

Descriptor open_output(const TempFolder& folder) {
  std::string name = folder.path() / "output-XXXXXX";
  Descriptor file(checked(mkostemp(name.data(), O_APPEND | O_CLOEXEC), "mkostemp"));
  unlink(name.c_str());
  return file;
}

}  // namespace

std::vector<std::filesystem::path> threads_of(pid_t process) {
  std::vector<std::filesystem::path> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", process), gone);
       entry != std::filesystem::directory_iterator(); entry.increment(gone)) {
    threads.push_back(entry->path());
  }
  return threads;
}

ChildProcess::ChildProcess(const Command& command, const TempFolder& folder)
    : name_(command.name.empty() ? command.arguments.at(0) : command.name),
      output_(open_output(folder)),
      keeper_({output_.get(), folder.lifeline()},
              [&](int lifeline) { supervise(command, output_.get(), lifeline); }) {}

std::optional<int> ChildProcess::exit_status() {
  int status = 128 + SIGKILL;  // Stands if the keeper was killed and sent nothing.
  if (!exit_status_ && recv(keeper_.lifeline(), &status, sizeof status, MSG_DONTWAIT) >= 0) {
    exit_status_ = status;
  }
  return exit_status_;
}

std::vector<pid_t> ChildProcess::processes() const { return descendants_of(keeper_.id()); }

std::string ChildProcess::output() const {
  constexpr off_t kShownMax = 4000;
  struct stat status{};
  checked(fstat(output_.get(), &status), "fstat");
  std::string text(kShownMax, '\0');
  const off_t start = std::max<off_t>(status.st_size - kShownMax, 0);
  text.resize(static_cast<std::size_t>(
      checked(pread(output_.get(), text.data(), text.size(), start), "pread")));
  return text;
}

void ChildProcess::wait_until(std::string_view goal, std::chrono::seconds limit,
                              const std::function<bool()>& ready) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (true) {
    const std::optional<int> status = exit_status();
    if (ready()) return;
    if (status) fail(fmt::format("exited with status {} and did not {}", *status, goal));
    if (std::chrono::steady_clock::now() > deadline) {
      fail(fmt::format("did not {} within {}s", goal, limit.count()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
}

void ChildProcess::fail(std::string_view problem) const {
  const std::string text = output();
  throw InputError(fmt::format("{} {}. {}{}", name_, problem,
                               text.empty() ? "It printed nothing." : "Its output:\n", text));
}

}  // namespace idemsim::live
