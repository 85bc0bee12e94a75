// Where a fault can happen. A site is named by its cause, such as `order-1/attempt-2/copy-1` step
// 3, and never by a time or a counter, so removing one fault leaves the others where they were.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "idemsim/sim/hash.hpp"
#include "idemsim/sim/ids.hpp"

namespace idemsim {

// One part of a path, without its number. The text must outlive the run.
struct Label {
  constexpr explicit Label(std::string_view name) : text(name), hash(hash_text(name)) {}

  std::string_view text;
  std::uint64_t hash;
};

// Something that takes steps: an operation, an attempt, a handler, a background task.
struct Actor {
  Actor() = default;
  Actor(const Actor* cause, const Label& name, std::uint32_t ordinal)
      : parent(cause),
        label(&name),
        id(child_id(cause != nullptr ? cause->id : ActorId{}, name, ordinal)),
        number(ordinal),
        operation(cause != nullptr ? cause->operation : OperationId::kNone) {}

  static constexpr ActorId child_id(ActorId parent, const Label& label, std::uint32_t number) {
    return ActorId{mix(raw(parent) ^ label.hash, number)};
  }

  const Actor* parent = nullptr;
  const Label* label = nullptr;
  ActorId id{};
  std::uint32_t number = 0;
  OperationId operation = OperationId::kNone;
};

std::string path_of(const Actor& actor);
// Throws InputError for text that path_of could not have written.
ActorId id_of_path(std::string_view path);

// The part of a step at which a fault strikes.
enum class Point : std::uint8_t {
  kBefore,   // The actor is about to take it.
  kRequest,  // Its message is arriving.
  kApplied,  // The receiver has just acted on it.
  kReply,    // Its reply is arriving.
};

struct Site {
  const Actor* actor = nullptr;
  std::uint32_t step = 0;
  // Equal for two steps that do the same thing having seen the same states, as polls do.
  std::uint32_t situation = 0;
  // Equal for two steps that do the same thing. 0 if it is like no other.
  std::uint32_t action = 0;
};

// The states that one actor has seen, which tell a poll from a step that is new.
class SeenStates {
 public:
  // `epoch` is the injector's. `signature` is equal for steps that do the same thing.
  Site site(const Actor& actor, std::uint32_t step, std::uint32_t epoch, std::uint64_t signature) {
    if (std::exchange(epoch_, epoch) != epoch)
      hash_ = static_cast<std::uint32_t>(mix(hash_, epoch));
    return {&actor, step, static_cast<std::uint32_t>(mix(hash_, signature)),
            static_cast<std::uint32_t>(mix(signature + 1))};
  }
  [[nodiscard]] std::uint32_t hash() const { return hash_; }

 private:
  std::uint32_t epoch_ = 0xffffffff;
  std::uint32_t hash_ = 0;
};

}  // namespace idemsim
