// What happened in one run, in words. Only a replay builds it. Stories, explanations and diagrams
// read these records and nothing else, so they work for any strategy and any kind of server.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "idemsim/sim/fault.hpp"
#include "idemsim/sim/ids.hpp"
#include "idemsim/sim/state_entry.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {

enum class Role : std::uint8_t { kCaller, kServer, kRedis, kDatabase, kGateway, kBroker };

using RecordIndex = std::uint32_t;
inline constexpr RecordIndex kNoRecord = 0xffffffff;

// Records stand in the order in which the run handled them.
struct Record {
  enum class Kind : std::uint8_t {
    // From `node` at `at` to `peer` at `until`; recorded on arrival, or when it is lost. `text` is
    // the command or the reply. A reply's `cause` is the message that it answers.
    kMessage,
    // On `node` from `at` to `until`: the life of a key with a TTL, or a transaction. `text` is the
    // key or "transaction"; `peer` and `actor` began it; `detail` says how it ended, if it did.
    kSpan,
    // On `node`, the key or row `text` now has the value `detail`, or is `gone`.
    kState,
    // At `at` on `node`, a key expired or a timeout passed: `text`. For a key, `cause` is its span.
    kDeadline,
    // On `node` from `at` to `until`, which are equal unless it `lasts`. `text` is short ("paused")
    // and `detail` is a clause ("server-1 was paused"); neither gives the duration.
    kFault,
    // `node` committed the effect `text`, with the id `detail`, for the `ordinal`-th time. `cause`
    // is the message that made it final. `ordinal` is 0 for a read or a write that changed nothing.
    kEffect,
    // `node` decided on the final response `text`, which a later message carries.
    kResponse,
    // Anything else that `node` did: "gave up", "restarted".
    kNote,
  };

  Kind kind{};
  Time at{};
  Time until{};
  NodeId node{};
  NodeId peer{};
  OperationId operation = OperationId::kNone;
  std::string actor;
  std::string text;
  std::string detail;
  RecordIndex cause = kNoRecord;

  bool reply = false;           // kMessage
  bool lost = false;            // kMessage
  bool gone = false;            // kState
  std::string lock;             // kState: see StateEntry
  std::optional<Time> expires;  // kState, kSpan
  Duration ttl{};               // kSpan: the last that the key was given
  FaultKind fault{};            // kFault
  bool lasts = false;           // kFault
  std::uint32_t ordinal = 0;    // kEffect

  bool operator==(const Record&) const = default;
};

struct Lane {
  std::string name;
  Role role{};
};

struct Trace {
  std::vector<Lane> nodes;  // By NodeId.
  std::vector<Record> records;
  Time end{};
  // Set before the run. Without it there are no kState records, which cost the most.
  bool with_state = true;

  [[nodiscard]] const Lane& lane(NodeId node) const { return nodes[raw(node)]; }
};

// Turns successive dumps of one store into kState records.
class StateTracker {
 public:
  void reset() { entries_.clear(); }
  // `clock` is what the store's own clock shows at `now`.
  void record(Trace& trace, NodeId node, Time now, WallTime clock, std::vector<StateEntry> entries);

 private:
  std::vector<StateEntry> entries_;
};

}  // namespace idemsim
