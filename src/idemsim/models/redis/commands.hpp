// The table of commands. Each family of commands lists its own, beside their code.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/call.hpp"

namespace idemsim::redis {

inline constexpr unsigned kWrites = 1;
inline constexpr unsigned kNotInScripts = 2;
inline constexpr unsigned kNotQueued = 4;        // Runs at once inside MULTI.
inline constexpr unsigned kWhileSubscribed = 8;  // Allowed on a RESP2 subscriber's connection.
inline constexpr unsigned kHasSubcommands = 16;

struct Command {
  [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool accepts(std::size_t size) const {
    const auto count = static_cast<std::int64_t>(size);
    return arity < 0 ? count >= -arity : count == arity;
  }
  [[nodiscard]] Reply run(const Call& call) const {
    try {
      return code(call);
    } catch (const CommandError& failure) {
      return error(failure.text);
    }
  }

  std::string_view name;  // In lower case: "set", or "client|setname".
  std::int64_t arity;     // Counts the name. Negative means at least that many.
  Reply (*code)(const Call&);
  unsigned flags = 0;
};

std::span<const Command> string_commands();
std::span<const Command> key_commands();
std::span<const Command> hash_commands();
std::span<const Command> list_commands();
std::span<const Command> set_commands();
std::span<const Command> sorted_set_commands();
std::span<const Command> script_commands();
std::span<const Command> transaction_commands();
std::span<const Command> pubsub_commands();
std::span<const Command> connection_commands();

class CommandTable {
 public:
  static const CommandTable& instance();

  // Null if Redis has no such command. Throws Unsupported if only the model lacks it.
  [[nodiscard, gnu::always_inline]] const Command* find(Arguments arguments) const {
    const Command* command = slots_[slot_of(folded(arguments[0]))].command;
    if (command == nullptr || command->has(kHasSubcommands)) [[unlikely]] {
      return find_slowly(command, arguments);
    }
    return command;
  }
  // The error for a command that find() did not find.
  [[nodiscard]] std::string unknown(Arguments arguments) const;
  [[nodiscard]] const std::vector<const Command*>& all() const { return all_; }

 private:
  static constexpr std::size_t kSlots = 1024;
  struct Slot {
    std::uint64_t head;
    std::uint64_t tail;
    std::size_t size;
    const Command* command;
  };

  CommandTable();
  // No supported name is longer than a Name's two words.
  [[gnu::always_inline]] static Slot folded(std::string_view text) {
    constexpr std::uint64_t kCaseBits = 0x2020202020202020;
    const Name name(text);
    return {name.head | kCaseBits, name.tail | kCaseBits, text.size(), nullptr};
  }
  [[nodiscard]] std::size_t slot_of(const Slot& wanted) const {
    for (std::size_t at = ((wanted.head + wanted.tail * 65537) * 0x9e3779b97f4a7c15) >> 54;;
         at = (at + 1) % kSlots) {
      const Slot& slot = slots_[at];
      if (slot.head == wanted.head && slot.tail == wanted.tail && slot.size == wanted.size) {
        return at;
      }
      if (slot.command == nullptr) return at;
    }
  }
  [[nodiscard]] const Command* find_slowly(const Command* container, Arguments arguments) const;

  std::array<Slot, kSlots> slots_{};
  std::vector<const Command*> all_;
};

void refuse_unless_queueable(const Command& command);

// Answers a command that cannot run, or that comes from a session in MULTI or subscribed. Gives
// nothing if the command should run as usual. `command` is null if it is unknown.
std::optional<Reply> intercept(const Command* command, const Call& call);

}  // namespace idemsim::redis
