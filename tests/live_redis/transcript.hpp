// Plays steps on a store, and writes down all that can be seen of it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "live_redis/grammar.hpp"

namespace idemsim::redis {

struct Transcript {
  struct Line {
    std::string step;
    std::string answer;   // The reply, and whether it was a write.
    std::string reports;  // What only Options::watch shows.
  };

  std::vector<Line> lines;
  std::vector<std::size_t> kept_writes;
};

Transcript play(Driver& driver, const std::vector<Step>& steps,
                Options options = {.watch = true, .undo = true});

// The story up to the first difference, or nothing if they agree.
std::string disagreement(const Transcript& model, const Transcript& real, bool with_reports = true);

}  // namespace idemsim::redis
