// Drives a store by text, and notes what it reports.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <iomanip>
#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "idemsim/models/redis/store.hpp"

namespace idemsim::redis {

using Words = std::vector<std::string>;

// Words are split at spaces, except within backquotes.
inline Words split_words(const std::string& line) {
  Words words;
  std::istringstream input(line);
  for (std::string word; input >> std::quoted(word, '`', '\0');) words.push_back(word);
  return words;
}

class Driver final : public Listener {
 public:
  using Factory = std::function<std::unique_ptr<Store>(Arena&)>;

  explicit Driver(const Factory& make = make_model) : store(make(arena)) { reset(); }

  void reset(Options options = {.watch = true, .undo = true}) {
    arena.reset();
    sessions = {};
    now = kWallStart;
    events_.clear();
    store->reset(*this, options);
  }

  Reply execute(const Words& words, std::size_t session = 0) {
    const auto arguments = arena.make_array<std::string_view>(words.size());
    std::ranges::transform(words, arguments.begin(), [&](auto& word) { return arena.copy(word); });
    return store->execute(sessions.at(session), arguments, now, wrote);
  }
  std::string operator()(const std::string& line, std::size_t session = 0) {
    return to_text(execute(split_words(line), session));
  }
  std::string eval(const std::string& script) { return to_text(execute({"EVAL", script, "0"})); }

  // Since the last call: "created k", "expired k", "to 1: [message, news, hello]".
  Words events() { return std::exchange(events_, {}); }
  // "k=v", or "k=v until 100" with the time counted from the start.
  Words contents() {
    Words lines;
    for (const StateEntry& entry : store->dump(now)) {
      lines.push_back(entry.name + "=" + entry.value);
      if (entry.expires) {
        lines.back() += " until " + std::to_string((*entry.expires - kWallStart).count());
      }
    }
    return lines;
  }

  Arena arena;
  std::array<Session, 3> sessions;
  std::unique_ptr<Store> store;
  WallTime now;
  bool wrote = false;

 private:
  void key_changed(std::string_view key, Change change) override {
    constexpr std::array kWords{"created ", "updated ", "deleted ", "expired "};
    events_.push_back(kWords.at(static_cast<std::size_t>(change)) + std::string(key));
  }
  void pushed(Session& subscriber, Reply message) override {
    events_.push_back("to " + std::to_string(&subscriber - sessions.data()) + ": " +
                      to_text(message));
  }

  Words events_;
};

}  // namespace idemsim::redis
