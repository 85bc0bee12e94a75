// What the simulator needs of PostgreSQL: the model, or a real server under `replay --live`.
// A database knows nothing of the network or of faults, and reads no clock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/models/sql/result.hpp"
#include "idemsim/sim/arena.hpp"
#include "idemsim/sim/state_entry.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim::sql {

enum class SessionId : std::uint32_t {};

// One statement, parsed once. Each database derives its own.
struct Statement {
  virtual ~Statement() = default;

  std::string text;
  std::uint64_t hash = 0;  // hash_text(text)
  std::string savepoint;   // The name in SAVEPOINT, RELEASE or ROLLBACK TO.
};

// A blocked statement that has ended, or the end of a session that the server closed itself
// (idle_in_transaction_session_timeout), whose later statements all fail.
struct Completion {
  SessionId session;
  Result result;
};

class Database {
 public:
  virtual ~Database() = default;

  // Before the first reset: adds to the state that every run starts from. `script` may hold several
  // statements if there are no parameters. Throws InputError, with PostgreSQL's message, on an
  // error.
  virtual void set_up(std::string_view script, std::span<const Value> parameters) = 0;
  // Starts a run from that state, with no sessions. The arena has just been reset.
  virtual void reset() = 0;

  // Cached by text, and valid until the next reset. Throws Unsupported for what PostgreSQL has and
  // the model lacks. Any other mistake becomes the error that executing it gives.
  virtual const Statement& prepare(std::string_view text) = 0;

  virtual SessionId connect() = 0;
  // Rolls back. As in PostgreSQL, a blocked statement first runs to its end, and completes.
  virtual void disconnect(SessionId session, WallTime now) = 0;

  // Returns false if the statement blocks; it then ends as a Completion. Parameters stay valid
  // until the next reset, and are coerced as the untyped text parameters of libpq are.
  virtual bool execute(SessionId session, const Statement& statement,
                       std::span<const Value> parameters, WallTime now, Result& result) = 0;
  // Drain these after execute, disconnect and advance. They come in the order they happened.
  virtual std::optional<Completion> take_completion() = 0;

  // The next timeout or deadlock check. Those that are due also fire before execute and disconnect
  // do their own work.
  virtual std::optional<WallTime> next_deadline() = 0;
  virtual void advance(WallTime now) = 0;

  // The newest version of every row, committed or not, by table and age.
  virtual std::vector<StateEntry> dump() = 0;
  // Of the committed cells, without overhead, less what set_up stored; never below 0.
  virtual std::size_t stored_bytes() = 0;
};

// The model. One thread uses it, for run after run.
std::unique_ptr<Database> make_model(Arena& arena);

}  // namespace idemsim::sql
