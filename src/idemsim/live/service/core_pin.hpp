// A job and its processes take turns, so they do best on one core: waking another costs more than
// most steps do.
#pragma once

#include <cstdint>

#include <sched.h>

#include "idemsim/live/process/child_process.hpp"

namespace idemsim::live {

// How many the calling thread may run on.
std::uint32_t allowed_cores();

// Keeps the calling thread on one of its allowed cores, until it is destroyed on that thread.
class CorePin {
 public:
  explicit CorePin(std::uint32_t index);
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;
  ~CorePin();

 private:
  cpu_set_t before_;
};

// Has all threads of `child` run on the cores that the calling thread does.
void bring_along(const ChildProcess& child);

}  // namespace idemsim::live
