// Destructors do not run after SIGKILL, so cleaning up is left to a second process. It holds one
// end of a socket, and does its work when the kernel closes the other, however idemsim ended.
#pragma once

#include <functional>
#include <vector>

#include <sys/types.h>

#include "idemsim/live/process/descriptor.hpp"

namespace idemsim::live {

class Keeper {
 public:
  // Runs `work(lifeline)` in a forked process, in a session of its own, with no descriptor but the
  // lifeline and those in `kept`.
  Keeper(std::vector<int> kept, const std::function<void(int lifeline)>& work);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  // Closes the lifeline and waits until the work is done.
  ~Keeper();

  [[nodiscard]] pid_t id() const { return id_; }
  // idemsim's end.
  [[nodiscard]] int lifeline() const { return lifeline_.get(); }

 private:
  Descriptor lifeline_;
  pid_t id_;
};

}  // namespace idemsim::live
