// Sorts a trace's records by the caller's attempt that caused them, to tell the attempts that
// mattered from the retries that changed nothing.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "idemsim/sim/trace.hpp"

namespace idemsim {

struct AttemptSummary {
  bool idle = true;
  std::string outcome = "no answer";
  bool only_wrote = true;  // It had no fault, effect or final response.
  std::string commands;
};

class Attempts {
 public:
  // Looks at the records before `end`. With `keep_last`, each operation's last finished attempt
  // counts as one that mattered, to show what its retries meet.
  Attempts(const Trace& trace, RecordIndex end, bool keep_last);

  // Null for a record that no attempt caused.
  [[nodiscard]] const AttemptSummary* of(const Record& record) const;

 private:
  std::map<std::string_view, AttemptSummary> by_path_;
};

}  // namespace idemsim
