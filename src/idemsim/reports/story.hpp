// A trace as the short story that a person would tell of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "idemsim/sim/property.hpp"
#include "idemsim/sim/trace.hpp"

namespace idemsim {

struct StoryLine {
  // The record that it tells of: for a call, the arrival of its request. For folded retries, the
  // first.
  RecordIndex record = kNoRecord;
  RecordIndex reply = kNoRecord;  // The reply that `outcome` gives.
  Time at{};
  NodeId node{};
  std::string text;
  std::string outcome;
  bool folded = false;     // It stands for retries that changed nothing.
  bool violation = false;  // It is the violating step.
};

// It ends with the violating step, or the last fault if that is later. Retries that changed nothing
// are folded into one line, and so are a task's repeats of one call.
std::vector<StoryLine> story_lines(const Trace& trace, const Breach& breach);
std::string tell_story(const Trace& trace, const Breach& breach);

// One sentence: the breach, and the faults and expiries that led to it.
std::string explain(const Trace& trace, const Breach& breach);

// One past the last record that the story is about.
RecordIndex end_of_story(const Trace& trace, const Breach& breach);
// "paused for 31s", from a fault record's `text` or `detail`.
std::string with_duration(const Record& fault, const std::string& words);
// "30.002s"
std::string timestamp(Time time);

}  // namespace idemsim
