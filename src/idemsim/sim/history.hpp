// What properties judge: the effects that stores committed and the final responses that servers
// sent, by operation. A strategy writes none of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/ids.hpp"
#include "idemsim/sim/response.hpp"
#include "idemsim/sim/site.hpp"
#include "idemsim/sim/time.hpp"
#include "idemsim/sim/trace.hpp"

namespace idemsim {

// One of the named effects that every operation has.
struct EffectKind {
  std::string name;  // "payment"
  // If set, the effect's id is this and then the first value that its statement returns: "pay_".
  std::string id_prefix;
  // As in "order-1 was paid twice". If empty, the name is used.
  std::string verb;
  // It may happen any number of times, or never.
  bool read_only = false;
};

inline constexpr std::uint32_t kNoEntry = 0xffffffff;

struct EffectEntry {
  OperationId operation;
  std::uint32_t kind;  // Index into History::effect_kinds.
  Time at;
  std::string_view id;
  bool changed;  // False for a read, and for a write that changed nothing.
  NodeId store;
  RecordIndex record;
  std::uint32_t previous;  // The same operation's entry before this one.
};

struct ResponseEntry {
  OperationId operation;
  Status status;
  Time at;
  std::string_view body;
  std::string_view key;
  RecordIndex record;
  std::uint32_t previous;
};

struct OperationEntry {
  bool started = false;
  bool declined = false;  // The gateway refuses it, so `failed` is the right answer.
  bool ran_out_of_retries = false;
  // The same user's other operation with this key. One of the two may be refused.
  OperationId key_rival = OperationId::kNone;
  std::uint32_t requests = 0;  // That reached a handler.
  std::uint32_t running = 0;
  Time started_at{};
  Time answered_at = kNever;  // When a final response reached the caller.
  std::uint32_t last_effect = kNoEntry;
  std::uint32_t last_response = kNoEntry;
};

// The life of a Redis key, for a scenario's own properties.
struct KeyEntry {
  enum class Change : std::uint8_t { kCreated, kUpdated, kDeleted, kExpired };

  Time at;
  std::string_view key;
  Change change;
  const Actor* by;       // Null when it expired.
  const Actor* creator;  // Who last created the key.
};

// One execution of the business code, for a scenario's own properties.
struct BusinessEntry {
  OperationId operation;
  const Actor* by;
  Time began;
  Time ended = kNever;  // Stays so if it failed or was killed.
};

struct History {
  std::vector<EffectKind> effect_kinds;
  std::vector<OperationEntry> operations;  // By OperationId.
  std::vector<EffectEntry> effects;        // In the order they were committed.
  std::vector<ResponseEntry> responses;    // Final ones, delivered or not.

  // Kept only when the scenario has properties of its own in C++.
  bool detailed = false;
  std::vector<KeyEntry> key_changes;
  std::vector<BusinessEntry> business;

  OperationEntry& operator[](OperationId id) { return operations[raw(id)]; }
  const OperationEntry& operator[](OperationId id) const { return operations[raw(id)]; }

  // Whether `test` is true of any effect of the operation.
  template <class Test>
  [[nodiscard]] bool any_effect(OperationId id, Test test) const {
    for (std::uint32_t i = (*this)[id].last_effect; i != kNoEntry; i = effects[i].previous) {
      if (test(effects[i])) return true;
    }
    return false;
  }

  // How often the operation's effect has happened: its first statement, and each later one that
  // changed something.
  [[nodiscard]] std::uint32_t count(OperationId id, std::uint32_t kind) const;

  void clear();
};

}  // namespace idemsim
