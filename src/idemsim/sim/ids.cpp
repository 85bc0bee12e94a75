#include "idemsim/sim/ids.hpp"

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {

Seed parse_seed(std::string_view text) {
  const auto number = whole_number<std::uint64_t>(text);
  if (!number)
    throw InputError(quoted_text(text) + " is not a seed: a whole number from 0 to 2^64 - 1");
  return Seed{*number};
}

std::optional<OperationId> operation_named(std::string_view name) {
  constexpr std::string_view kPrefix = "order-";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  const auto number = whole_number<std::uint32_t>(name.substr(kPrefix.size()));
  return number && *number > 0 ? std::optional(OperationId{*number - 1}) : std::nullopt;
}

}  // namespace idemsim
