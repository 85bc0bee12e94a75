// A program that idemsim runs. It and all that it starts, daemons included, are gone once this
// object is, or once idemsim is, after Ctrl-C or SIGKILL too.
#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/live/process/keeper.hpp"
#include "idemsim/live/process/temp_folder.hpp"

namespace idemsim::live {

using Environment = std::map<std::string, std::string>;

struct Account {
  uid_t user;
  gid_t group;
};

struct Command {
  std::vector<std::string> arguments;  // The first is the program, looked up on PATH.
  Environment environment;             // Added to idemsim's own.
  std::string name;                    // For messages. By default, the program.
  std::optional<Account> account;      // Only root can choose one.
  int stop_signal = SIGKILL;           // SIGKILL follows any other within two seconds.
};

class ChildProcess {
 public:
  // The folder must outlive the child.
  ChildProcess(const Command& command, const TempFolder& folder);

  // Nothing while the program runs. Then its exit status, or 128 plus the signal that ended it.
  std::optional<int> exit_status();
  // The program and its descendants.
  [[nodiscard]] std::vector<pid_t> processes() const;
  // The last few thousand characters of its standard output and error.
  [[nodiscard]] std::string output() const;

  // Polls `ready`. If the program ends or `limit` passes first, calls fail(), with `goal` ("start")
  // in the message.
  void wait_until(std::string_view goal, std::chrono::seconds limit,
                  const std::function<bool()>& ready);
  // Throws an InputError of the command, the problem ("hangs") and the output.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string name_;
  Descriptor output_;
  Keeper keeper_;
  std::optional<int> exit_status_;
};

// The threads of a process, as folders of /proc. Empty if it is gone.
std::vector<std::filesystem::path> threads_of(pid_t process);

}  // namespace idemsim::live
