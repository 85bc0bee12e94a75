// What `measure` finds. These are figures of the model at the scenario's rates.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace idemsim {

struct Measurement {
  std::uint64_t runs = 0;
  std::uint64_t operations = 0;
  std::uint64_t messages = 0;  // Delivered.
  std::map<std::string, std::uint64_t, std::less<>> violating_runs;
};

}  // namespace idemsim
