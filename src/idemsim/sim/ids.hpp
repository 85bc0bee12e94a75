#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace idemsim {

enum class Seed : std::uint64_t {};
// Counts from 0; its name counts from 1.
enum class OperationId : std::uint32_t { kNone = 0xffffffff };
enum class NodeId : std::uint32_t {};
// A hash of an actor's path, the same in every run.
enum class ActorId : std::uint64_t {};

template <class Enum>
constexpr std::underlying_type_t<Enum> raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

// Throws InputError.
Seed parse_seed(std::string_view text);
std::optional<OperationId> operation_named(std::string_view name);

inline std::string name_of(OperationId operation) {
  return "order-" + std::to_string(raw(operation) + 1);
}

}  // namespace idemsim
