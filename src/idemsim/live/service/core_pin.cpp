#include "idemsim/live/service/core_pin.hpp"

#include <string>

namespace idemsim::live {
namespace {

cpu_set_t cores_of(pid_t thread) {
  cpu_set_t cores{};
  sched_getaffinity(thread, sizeof cores, &cores);
  return cores;
}

}  // namespace

std::uint32_t allowed_cores() {
  const cpu_set_t cores = cores_of(0);
  return static_cast<std::uint32_t>(CPU_COUNT(&cores));
}

CorePin::CorePin(std::uint32_t index) : before_(cores_of(0)) {
  std::uint32_t to_skip = index % allowed_cores();
  std::size_t core = 0;
  while (!CPU_ISSET(core, &before_) || to_skip-- > 0) ++core;
  cpu_set_t one{};
  CPU_SET(core, &one);
  sched_setaffinity(0, sizeof one, &one);
}

CorePin::~CorePin() { sched_setaffinity(0, sizeof before_, &before_); }

void bring_along(const ChildProcess& child) {
  const cpu_set_t ours = cores_of(0);
  for (const pid_t process : child.processes()) {
    for (const auto& thread : threads_of(process))
      sched_setaffinity(std::stoi(thread.filename()), sizeof ours, &ours);
  }
}

}  // namespace idemsim::live
