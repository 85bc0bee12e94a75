// What `measure` finds. These are figures of the model at the scenario's rates.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/ids.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

// How often something happened to operations, kept by run.
struct Incidence {
  std::uint64_t runs = 0;  // In which it happened at all.
  std::uint64_t operations = 0;
  std::uint64_t squares = 0;  // Of each run's count, which show how much the cases cluster.

  void add_run(std::uint64_t count) {
    runs += count > 0 ? 1 : 0;
    operations += count;
    squares += count * count;
  }
  Incidence& operator+=(const Incidence& other) {
    runs += other.runs;
    operations += other.operations;
    squares += other.squares;
    return *this;
  }
};

// For each million operations, with a 95% interval.
struct Rate {
  double estimate = 0;
  double low = 0;
  double high = 1e6;
};

// One fault can harm many operations of a run, so the interval takes runs for its samples.
Rate rate_of(const Incidence& incidence, std::uint64_t runs, std::uint64_t operations);

struct PropertyIncidence {
  std::string property;
  Incidence incidence;
};

// From an operation's start to its final answer. Empty where that share was never answered.
struct Latency {
  std::optional<Duration> p50;
  std::optional<Duration> p99;
  std::optional<Duration> p999;
};

struct Measurement {
  std::string scenario;
  std::string strategy;
  std::string effect;
  Seed seed{};

  std::uint64_t runs = 0;
  std::uint64_t operations = 0;
  std::uint64_t messages = 0;                 // Delivered.
  std::vector<PropertyIncidence> violations;  // Of every checked property, the gravest first.
  Incidence out_of_retries;

  Latency latency;
  double throughput = 0;    // Answers in a virtual second, up to each run's last answer.
  double round_trips = 0;   // For each operation, from servers to stores.
  double stored_bytes = 0;  // For each operation, when a run ends.

  std::vector<std::string> doubts;  // Why it stopped before its last run.

  [[nodiscard]] Rate rate(const Incidence& incidence) const {
    return rate_of(incidence, runs, operations);
  }
  [[nodiscard]] Incidence of(std::string_view property) const {
    for (const PropertyIncidence& each : violations) {
      if (each.property == property) return each.incidence;
    }
    return {};
  }
};

struct SweepAxis {
  std::string path;  // Of a scenario's key.
  std::vector<std::string> values;
};

struct SweepPoint {
  std::vector<std::string> values;  // One for each axis.
  Measurement measurement;
};

// Every combination of the axes' values, the first axis changing fastest. With no axis, it has one
// point. It is never empty, but an interrupt leaves out the last points.
struct Sweep {
  std::vector<SweepAxis> axes;
  std::vector<SweepPoint> points;
};

}  // namespace idemsim
