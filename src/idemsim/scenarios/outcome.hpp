// What a scenario's own properties see when a run has ended: its history, and the final state.
//
//   scenario("payment").always("no overdraft", [](const Outcome& run) {
//     return run.sql("SELECT min(balance) FROM accounts").integer() >= 0;
//   });
#pragma once

#include <array>
#include <string_view>

#include "idemsim/models/redis/store.hpp"
#include "idemsim/models/sql/result.hpp"
#include "idemsim/sim/history.hpp"

namespace idemsim {

struct Cluster;
struct Exercised;

class Outcome {
 public:
  explicit Outcome(Cluster& cluster);

  const History& history;
  const Exercised& exercised;

  [[nodiscard]] sql::Result sql(std::string_view query) const;
  // On the first Redis node.
  template <class... Arguments>
  [[nodiscard]] redis::Reply redis(const Arguments&... command) const {
    const std::array<std::string_view, sizeof...(command)> list{command...};
    return ask_redis(list);
  }

 private:
  [[nodiscard]] redis::Reply ask_redis(redis::Arguments command) const;

  Cluster& cluster_;
};

}  // namespace idemsim
