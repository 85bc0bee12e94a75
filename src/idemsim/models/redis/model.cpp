#include <algorithm>
#include <memory>

#include "idemsim/models/redis/commands.hpp"
#include "idemsim/models/redis/contents.hpp"
#include "idemsim/models/redis/store.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

std::string describe_held(const Value& value, Arena& arena) {
  if (value.kind == Kind::kString) return describe_value(value.kind, {&value.text, 1});
  std::vector<std::string_view> parts;
  for (const Member& member : *value.members) {
    if (value.kind != Kind::kList) parts.push_back(member.name.text);
    if (value.kind == Kind::kList || value.kind == Kind::kHash) parts.push_back(member.text);
    if (value.kind == Kind::kSortedSet) parts.push_back(real_text(arena, member.score));
  }
  return describe_value(value.kind, parts);
}

class Model final : public Store {
 public:
  explicit Model(Arena& arena) : server_(arena) {}

  void reset(Listener& listener, Options options) override {
    server_.keys.reset(listener, options);
    server_.clients.reset();
    server_.scripts.reset();
    listener_ = &listener;
    server_.read_only = false;
    watch_ = options.watch;
  }

  Reply execute(Session& session, Arguments arguments, WallTime now, bool& wrote) override {
    invariant(!arguments.empty(), "a Redis command has a name");
    expire(now);
    const Call call{server_, session, arguments};
    const Command* command = commands_.find(arguments);
    if (command == nullptr || !command->accepts(arguments.size()) || session.state != 0 ||
        server_.read_only) [[unlikely]] {
      if (const std::optional<Reply> reply = intercept(command, call)) {
        wrote = false;
        return *reply;
      }
    }
    try {
      const Reply reply = command->run(call);
      finish(wrote);
      return reply;
    } catch (const InputError&) {
      // A script may have written before it was refused.
      finish(wrote);
      throw;
    }
  }

  void close(Session& session) override {
    server_.clients.forget(session);
    session = {};
  }

  std::optional<WallTime> next_expiry() override {
    const auto last_alive = server_.keys.next_deadline();
    if (!last_alive) return std::nullopt;
    return WallTime(Duration(*last_alive + 1));
  }

  void expire(WallTime now) override { server_.keys.set_clock(now.time_since_epoch().count()); }

  void keep_writes(std::size_t count, WallTime now) override {
    expire(now);
    const auto before = watch_ ? dump(now) : std::vector<StateEntry>();
    server_.keys.keep_writes(count);
    // Replicas get a script's effects and never the script.
    server_.scripts.flush();
    if (watch_) report_differences(before, dump(now), server_.arena, *listener_);
  }

  void evict(std::string_view key) override { server_.keys.evict(key); }
  void set_read_only(bool read_only) override { server_.read_only = read_only; }

  std::vector<StateEntry> dump(WallTime now) override {
    std::vector<StateEntry> state;
    for_each_live(now, [&](const Entry& entry) {
      state.push_back({std::string(entry.name.text), describe_held(entry.value, server_.arena)});
      if (entry.value.expires != kNoExpiry) {
        state.back().expires = WallTime(Duration(entry.value.expires));
      }
    });
    std::ranges::sort(state, {}, &StateEntry::name);
    return state;
  }

  std::size_t stored_bytes(WallTime now) override {
    std::size_t bytes = 0;
    for_each_live(now, [&](const Entry& entry) {
      const Value& value = entry.value;
      bytes += entry.name.text.size() + (value.members ? value.members->bytes : value.text.size());
    });
    return bytes;
  }

 private:
  void finish(bool& wrote) {
    wrote = server_.keys.finish_command();
    server_.clients.deliver_posted(*listener_);
  }

  // Changes nothing, so that tracing a run cannot alter it.
  void for_each_live(WallTime now, auto visit) const {
    const std::int64_t latest = std::max(now.time_since_epoch().count(), server_.keys.now());
    for (const Entry* entry : server_.keys.entries()) {
      if (entry->exists() && entry->value.expires >= latest) visit(*entry);
    }
  }

  const CommandTable& commands_ = CommandTable::instance();
  Server server_;
  Listener* listener_ = nullptr;
  bool watch_ = false;
};

}  // namespace

std::unique_ptr<Store> make_model(Arena& arena) { return std::make_unique<Model>(arena); }

}  // namespace idemsim::redis
