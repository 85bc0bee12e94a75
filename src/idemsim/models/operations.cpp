#include "idemsim/models/operations.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr Label kOrderLabel("order");

// Which operations have one key, and which of them are another user's.
struct KeyGroup {
  std::uint32_t size;
  std::uint32_t same_user;
};

KeyGroup key_group(KeyPolicy policy) {
  if (policy == KeyPolicy::kShare) return {2, 1};
  if (policy == KeyPolicy::kReuse) return {2, 2};
  return policy == KeyPolicy::kMixed ? KeyGroup{3, 2} : KeyGroup{1, 1};
}

Request first_request(std::uint32_t index, bool undoes, KeyGroup group,
                      const WorkloadOptions& workload) {
  const OperationId order{undoes ? index - 1 : index};
  // Two purchases at one price are no repeat, and two with one key differ in every part.
  const std::int64_t price = 100 + raw(order) / (group.size > 1 ? 1 : 2) % 900;
  Request request{.order = name_of(order),
                  .from_status = undoes ? "paid" : "new",
                  .to_status = undoes ? "new" : "paid",
                  .amount = undoes ? -price : price,
                  .operation = OperationId{index},
                  .operation_name = name_of(OperationId{index})};
  request.payload = fmt::format("{}:{}{}{}", request.order, request.amount,
                                workload.payload.empty() ? "" : ":", workload.payload);
  return request;
}

}  // namespace

Operations::Operations(const WorkloadOptions& workload, const CallerOptions& callers) {
  const KeyGroup group = key_group(callers.keys);
  operations_.reserve(workload.operations);
  for (std::uint32_t index = 0; index < workload.operations; ++index) {
    const std::uint32_t place = index % group.size;
    const std::uint32_t first = index - place;
    const std::uint32_t members = std::min(group.size, workload.operations - first);
    const bool reused = place < group.same_user && std::min(members, group.same_user) > 1;
    const bool undoes = workload.undo && index % 2 == 1;
    Operation& operation = operations_.emplace_back(
        Operation{.actor = Actor(nullptr, kOrderLabel, index + 1),
                  .request = first_request(index, undoes, group, workload),
                  .key_owner = OperationId{first},
                  .key_rival = reused ? OperationId{first + 1 - place} : OperationId::kNone,
                  .undoes_previous = undoes});
    operation.actor.operation = OperationId{index};
    const std::uint32_t user =
        first / group.size % workload.users + (place < group.same_user ? 0 : 1);
    operation.request.user = fmt::format("user-{}", user + 1);
    operation.request.key = workload.key_prefix + name_of(operation.key_owner);
    operation.request.over_http = callers.over_http();
  }
}

const Request& Operations::with_key(OperationId id, std::string_view key, bool over_http) {
  const Request& original = (*this)[id].request;
  if (key == original.key && over_http == original.over_http) return original;
  if (keyed_used_ == keyed_.size()) keyed_.emplace_back();
  Request& request = keyed_[keyed_used_++];
  request = original;
  request.key = key;
  request.over_http = over_http;
  return request;
}

const Request& Operations::restore(std::string_view stored) {
  const std::size_t space = stored.find(' ');
  const std::optional<OperationId> id = operation_named(stored.substr(0, space));
  if (space == std::string_view::npos || !id || raw(*id) >= operations_.size()) {
    throw std::invalid_argument(quoted_text(stored) + " is not a stored request");
  }
  return with_key(*id, stored.substr(space + 1), false);
}

}  // namespace idemsim
