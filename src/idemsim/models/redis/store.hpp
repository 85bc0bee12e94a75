// What the simulator needs of a Redis: the model, or a real server under `replay --live`.
// A store knows nothing of the network or of faults' timing, and reads no clock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/reply.hpp"
#include "idemsim/sim/arena.hpp"
#include "idemsim/sim/state_entry.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim::redis {

// The list and its text stay valid until the next reset, so a store keeps views and copies nothing.
using Arguments = std::span<const std::string_view>;

// One client connection. The caller owns it, at a fixed address, until the next reset.
struct Session {
  // 0 until the store has something to remember: a transaction, a subscription, a name.
  std::uint32_t state = 0;
  // HELLO sets it.
  std::uint8_t protocol = 2;
};

enum class Change : std::uint8_t { kCreated, kUpdated, kDeleted, kExpired };

class Listener {
 public:
  // Only with Options::watch. A command that changes nothing reports nothing.
  virtual void key_changed(std::string_view key, Change change) = 0;
  // A message for a subscriber: ["message", channel, text] or its "pmessage" form.
  virtual void pushed(Session& subscriber, Reply message) = 0;

 protected:
  ~Listener() = default;
};

// Bookkeeping that costs time, and that most runs do without.
struct Options {
  bool watch = false;  // key_changed() and next_expiry() work.
  bool undo = false;   // keep_writes() works.
};

class Store {
 public:
  virtual ~Store() = default;

  // Starts a run with no keys, scripts or sessions. The arena has just been reset.
  virtual void reset(Listener& listener, Options options) = 0;

  // Throws Unsupported for what Redis has and the model lacks. WAIT is the caller's to answer.
  // Sets `wrote` if the command or script changed a key, which makes it one "write".
  virtual Reply execute(Session& session, Arguments command, WallTime now, bool& wrote) = 0;
  virtual void close(Session& session) = 0;

  // The first time at which some key is gone.
  virtual std::optional<WallTime> next_expiry() = 0;
  // Call it before the clock jumps back, since what has expired stays gone. It needs no option.
  virtual void expire(WallTime now) = 0;

  // A failover: only the first `count` writes remain, and later ones are numbered from there.
  // Loaded scripts are lost, WATCH fails, and subscriptions go on.
  virtual void keep_writes(std::size_t count, WallTime now) = 0;
  virtual void evict(std::string_view key) = 0;
  virtual void set_read_only(bool read_only) = 0;

  // Every live key, sorted.
  virtual std::vector<StateEntry> dump(WallTime now) = 0;
  // Of keys, fields and values, without overhead.
  virtual std::size_t stored_bytes(WallTime now) = 0;
};

// The model. One thread uses it, for run after run.
std::unique_ptr<Store> make_model(Arena& arena);

}  // namespace idemsim::redis
