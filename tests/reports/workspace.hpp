#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include <nlohmann/json.hpp>

#include "idemsim/live/process/child_process.hpp"
#include "idemsim/scenarios/files.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

// A folder in which the idemsim command runs.
class Workspace {
 public:
  // Gives the exit status. `printed` has standard output and error.
  int run(const std::vector<std::string>& arguments) {
    live::Command command{
        {"sh", "-c", R"(cd "$0" && exec "$@" >printed 2>&1)", path(""), IDEMSIM_COMMAND}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    live::ChildProcess child(command, folder_);
    while (!child.exit_status()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    printed = read("printed");
    return *child.exit_status();
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return folder_.path() / name;
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return read_file(path(name), std::size_t{64} << 20);
  }
  [[nodiscard]] Json json(const std::string& name) const { return Json::parse(read(name)); }

  std::string printed;

 private:
  live::TempFolder folder_;
};

}  // namespace idemsim
