// Drives the sessions of any sql::Database, and tells in one line what each step led to.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "idemsim/models/sql/database.hpp"

namespace idemsim::sql {

class Sessions {
 public:
  using Describe = std::string (*)(const Result&);

  // "UPDATE 1", "v=10" or "ERROR 40001".
  static std::string briefly(const Result& result) {
    return result.error != nullptr ? fmt::format("ERROR {}", result.error->sqlstate)
                                   : to_text(result);
  }

  // Starts a run.
  Sessions(Database& database, Arena& arena, Describe describe = briefly)
      : database_(database), arena_(arena), describe_(describe) {
    arena.reset();
    database.reset();
  }

  // The answer or "waits", then the statements that ended because of it: "COMMIT | 2: UPDATE 1".
  std::string run(int who, std::string_view text, const std::vector<Value>& parameters = {}) {
    if (!ids_.contains(who)) {
      ids_[who] = database_.connect();
      names_[ids_[who]] = who;
    }
    const std::span<Value> kept = arena_.make_array<Value>(parameters.size());
    std::ranges::copy(parameters, kept.begin());
    Result result;
    const bool done = database_.execute(ids_[who], database_.prepare(text), kept, now_, result);
    if (!done) blocked_.insert(ids_[who]);
    return with_completions(done ? describe_(result) : "waits");
  }

  std::string disconnect(int who) {
    if (const auto entry = ids_.extract(who)) database_.disconnect(entry.mapped(), now_);
    return with_completions("gone");
  }

  std::string pass(Duration time) {
    now_ += time;
    database_.advance(now_);
    return with_completions("passed");
  }

  [[nodiscard]] bool blocked(int who) const {
    return ids_.contains(who) && blocked_.contains(ids_.at(who));
  }
  [[nodiscard]] Duration time_to_deadline() const {
    return database_.next_deadline().value_or(now_) - now_;
  }

 private:
  std::string with_completions(std::string line) {
    while (const auto completion = database_.take_completion()) {
      blocked_.erase(completion->session);
      line +=
          fmt::format(" | {}: {}", names_.at(completion->session), describe_(completion->result));
    }
    return line;
  }

  Database& database_;
  Arena& arena_;
  Describe describe_;
  WallTime now_ = kWallStart;
  std::map<int, SessionId> ids_;
  std::map<SessionId, int> names_;
  std::set<SessionId> blocked_;
};

}  // namespace idemsim::sql
