// A process that serves many runs may remember keys, and would take a run's first request for a
// repeat. So each run has names of its own on the wire: order-1 is order-1-r17 in one of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "idemsim/sim/ids.hpp"

namespace idemsim::live {

class RunTag {
 public:
  RunTag() = default;  // Changes no name.
  explicit RunTag(std::uint64_t run) : suffix_("-r" + std::to_string(run)) {}

  [[nodiscard]] std::string add_to(std::string_view text) const;
  [[nodiscard]] std::string remove_from(std::string text) const;

  struct Mention {
    OperationId operation;
    bool from_earlier_run;
  };
  // The first operation that the text names.
  [[nodiscard]] std::optional<Mention> find_in(std::string_view text) const;

 private:
  std::string suffix_;
};

}  // namespace idemsim::live
