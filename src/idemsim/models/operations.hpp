// The workload: who asks for what, with which key. It is the same in every run.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "idemsim/models/options.hpp"
#include "idemsim/models/request.hpp"
#include "idemsim/sim/site.hpp"

namespace idemsim {

struct Operation {
  Actor actor;
  Request request;
  OperationId key_owner;  // The first operation that has this key.
  OperationId key_rival;  // As in OperationEntry.
  bool undoes_previous = false;
};

class Operations {
 public:
  Operations(const WorkloadOptions& workload, const CallerOptions& callers);

  void begin_run() { keyed_used_ = 0; }

  [[nodiscard]] const std::vector<Operation>& all() const { return operations_; }
  const Operation& operator[](OperationId id) const { return operations_[raw(id)]; }

  // The operation's request under another key. It lives until the run ends.
  const Request& with_key(OperationId id, std::string_view key, bool over_http);
  // The inverse of Request::stored. Throws std::invalid_argument.
  const Request& restore(std::string_view stored);

 private:
  std::vector<Operation> operations_;
  std::deque<Request> keyed_;
  std::size_t keyed_used_ = 0;
};

}  // namespace idemsim
