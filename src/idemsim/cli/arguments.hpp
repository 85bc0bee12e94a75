#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "idemsim/sim/ids.hpp"
#include "idemsim/sim/search.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

struct Arguments {
  std::string program;  // As it was typed, for the commands that reports suggest.
  std::string command;
  std::vector<std::string> operands;

  std::optional<std::string> strategy;  // For compare, a list.
  std::optional<std::string> effect;    // The same.
  std::optional<std::string> faults;
  std::optional<std::string> properties;
  std::vector<std::string> settings;
  std::vector<std::string> sweeps;

  std::optional<std::uint64_t> runs;
  std::optional<Seed> seed;
  std::uint32_t jobs = 0;
  std::optional<std::uint32_t> exhaustive;
  bool unmerged = false;
  std::optional<Shard> shard;
  std::optional<Duration> budget;

  std::optional<std::string> out;
  std::optional<std::string> junit;
  bool json = false;
  bool live = false;
  std::optional<std::string> service;

  [[nodiscard]] std::string out_or_default() const { return out.value_or("idemsim-out"); }
};

// Nothing if it has printed help or the version. Throws InputError.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace idemsim
