#pragma once

#include <cstdint>
#include <string>

#include "idemsim/sim/ids.hpp"

namespace idemsim {

// One operation as a server sees it. It lives until the run ends.
struct Request {
  std::string key;
  std::string user;
  // What the user asks for, in one string: equal for repeats, and different between operations.
  std::string payload;

  // The payload's parts: move `order` from one status to another, for `amount`.
  std::string order;
  std::string from_status;
  std::string to_status;
  std::int64_t amount = 0;

  bool over_http = true;  // False on a Dubbo or RocketMQ thread.

  // For the checker, which counts by operation. A real server could not know these.
  OperationId operation = OperationId::kNone;
  std::string operation_name;

  // Text for a row or a key, from which Context::restore gives this request back.
  [[nodiscard]] std::string stored() const { return operation_name + " " + key; }
};

}  // namespace idemsim
