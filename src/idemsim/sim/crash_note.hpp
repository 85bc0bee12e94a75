// A strategy that segfaults takes the process with it. This leaves its seed on standard error
// first.
#pragma once

#include <csignal>
#include <memory>

#include "idemsim/sim/ids.hpp"

namespace idemsim {

// Covers the thread that it lives on, a stack overflow included. Earlier handlers still run.
class CrashNote {
 public:
  CrashNote();
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;
  ~CrashNote();

  // Says which run this thread is in, for as long as it lives.
  class Run {
   public:
    explicit Run(Seed seed);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();
  };

 private:
  std::unique_ptr<char[]> stack_;
  stack_t previous_stack_{};
};

}  // namespace idemsim
