// Feeds commands to the Redis model: one a line, with tabs between the words. A line that starts
// with a digit is an event instead. At the end, a failover must restore an earlier state exactly.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "idemsim/models/redis/store.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

class Harness final : public Listener {
 public:
  void run(std::string_view input) {
    arena_.reset();
    store_->reset(*this, {.watch = true, .undo = true});
    sessions_ = {};
    session_ = writes_ = 0;
    now_ = kWallStart;
    after_first_write_.clear();
    for (const std::string_view line : split(input, '\n')) {
      if (!line.empty() && line[0] >= '0' && line[0] <= '9') {
        stage(line[0], line.substr(1));
      } else {
        execute(split(line, '\t'));
      }
    }
    if (writes_ == 0) return;
    store_->keep_writes(1, first_write_at_);
    invariant(store_->dump(first_write_at_) == after_first_write_, "undo restores every key");
  }

 private:
  void stage(char event, std::string_view rest) {
    const Duration step(rest.size() * rest.size() * 100);
    if (event == '0') now_ += step;
    if (event == '1') now_ -= step;
    if (event == '2') store_->evict(rest);
    if (event == '3') store_->set_read_only(rest.empty());
    if (event == '4') store_->close(sessions_[session_]);
    if (event == '5') session_ = rest.size() % sessions_.size();
    if (event == '6' && writes_ > 1) store_->keep_writes(--writes_, now_);
  }

  void execute(const std::vector<std::string_view>& words) {
    const auto command = arena_.make_array<std::string_view>(words.size());
    std::ranges::copy(words, command.begin());
    bool wrote = false;
    try {
      to_text(store_->execute(sessions_[session_], command, now_, wrote));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a proper answer.
    }
    if (wrote && ++writes_ == 1) {
      first_write_at_ = now_;
      after_first_write_ = store_->dump(now_);
    }
  }

  void key_changed(std::string_view, Change) override {}
  void pushed(Session&, Reply message) override { to_text(message); }

  Arena arena_;
  std::unique_ptr<Store> store_ = make_model(arena_);
  std::array<Session, 2> sessions_;
  std::size_t session_ = 0;
  std::size_t writes_ = 0;
  WallTime now_;
  WallTime first_write_at_;
  std::vector<StateEntry> after_first_write_;
};

}  // namespace
}  // namespace idemsim::redis

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static idemsim::redis::Harness harness;
  harness.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
