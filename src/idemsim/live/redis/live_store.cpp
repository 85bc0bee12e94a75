#include "idemsim/live/redis/live_store.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "idemsim/live/redis/backport.hpp"
#include "idemsim/live/redis/redis_node.hpp"
#include "idemsim/models/redis/commands.hpp"
#include "idemsim/models/redis/contents.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using redis::Arguments;
using redis::Reply;
using redis::Session;

// The real connection behind a session.
struct Link {
  Session* session;
  std::optional<RedisConnection> connection;
  std::vector<Arguments> setup;  // To send again after a failover, as clients do.
  bool in_multi = false;
  bool watching = false;
};

Reply as_push(const Reply& reply) { return Reply::of(Reply::Type::kPush, reply.items()); }

class LiveStore final : public redis::Store {
 public:
  LiveStore(Arena& arena, std::vector<std::size_t> kept_writes)
      : arena_(arena),
        kept_writes_(std::move(kept_writes)),
        master_(std::make_unique<RedisNode>(arena)) {}

  void reset(redis::Listener& listener, redis::Options options) override {
    // The server could otherwise run the next command before it notices that these have closed.
    for (Link* link : std::vector(subscribers_)) unsubscribe(*link);
    links_.clear();
    listener_ = &listener;
    watch_ = options.watch;
    master_->clear();
    writes_ = failovers_ = 0;
    replicas_.clear();
    replicas_.resize(kept_writes_.size());
    cut_replicas();
  }

  Reply execute(Session& session, Arguments command, WallTime now, bool& wrote) override {
    expire(now);
    const Reply reply = exchange(link_of(session), command);
    const RedisNode::Changes changes = master_->take_changes();
    wrote = changes.wrote;
    if (wrote) {
      ++writes_;
      cut_replicas();
    }
    report(changes.keys);
    for (Link* link : subscribers_) {
      for (const Reply& message : link->connection->drain()) {
        listener_->pushed(*link->session, as_push(message));
      }
    }
    return reply;
  }

  void close(Session& session) override {
    if (session.state != 0) {
      Link& link = link_of(session);
      unsubscribe(link);
      link = {};
    }
    session = {};
  }

  std::optional<WallTime> next_expiry() override { return master_->next_expiry(); }
  void expire(WallTime now) override { report(master_->set_clock(now)); }

  void keep_writes(std::size_t count, WallTime now) override {
    if (failovers_ == kept_writes_.size() || kept_writes_[failovers_] != count ||
        !replicas_[failovers_]) {
      throw Unsupported(fmt::format("no real replica was cut off after write {}", count));
    }
    if (std::ranges::any_of(links_, [](Link& link) { return link.in_multi || link.watching; })) {
      throw Unsupported("a failover during MULTI or WATCH cannot be staged on a real Redis");
    }
    expire(now);
    const std::vector<StateEntry> before = dump(now);
    promote(std::move(replicas_[failovers_++]), now);
    writes_ = count;
    if (watch_) redis::report_differences(before, dump(now), arena_, *listener_);
  }

  void evict(std::string_view key) override {
    master_->evict(key);
    report(master_->take_changes().keys);
  }

  void set_read_only(bool read_only) override { master_->set_read_only(read_only); }

  std::vector<StateEntry> dump(WallTime now) override {
    std::vector<StateEntry> state;
    for (const RedisNode::Key& key : master_->read_keys(now)) {
      state.push_back({.name = std::string(key.name),
                       .value = redis::describe_value(key.kind, key.parts),
                       .expires = key.expires});
    }
    return state;
  }

  std::size_t stored_bytes(WallTime now) override {
    std::size_t bytes = 0;
    for (const RedisNode::Key& key : master_->read_keys(now)) {
      bytes += key.name.size();
      const std::size_t step = key.kind == redis::Kind::kSortedSet ? 2 : 1;  // Leaves out scores.
      for (std::size_t i = 0; i < key.parts.size(); i += step) bytes += key.parts[i].size();
    }
    return bytes;
  }

 private:
  Link& link_of(Session& session) {
    if (session.state == 0) {
      links_.push_back({&session, master_->connect()});
      session.state = static_cast<std::uint32_t>(links_.size());
    }
    return links_.at(session.state - 1);
  }

  Reply exchange(Link& link, Arguments command) {
    // The real server gets only what the model has, so nothing blocks it or leaves the machine.
    const redis::Command* known = redis::CommandTable::instance().find(command);
    const std::string_view name = known != nullptr ? known->name : "";
    if (name == "hello" && command.size() > 1 && command[1] == "3") {
      throw Unsupported("HELLO 3 cannot be staged on a real Redis");
    }
    if (known != nullptr && known->accepts(command.size())) {
      if (link.in_multi) redis::refuse_unless_queueable(*known);
      if (name.ends_with("subscribe")) return change_subscriptions(link, command);
    }
    const std::vector<std::string_view> stand_in = backport(command, master_->read_only());
    link.connection->send(stand_in.empty() ? command : stand_in);
    const Reply reply = link.connection->receive();
    if (name == "exec" || !reply.error()) follow_session(link, name, command);
    return stand_in.empty() ? reply : restore_name(reply, name, arena_);
  }

  void follow_session(Link& link, std::string_view name, Arguments command) {
    if (name == "multi") link.in_multi = true;
    if (name == "watch" || name == "unwatch") link.watching = name == "watch";
    if (name == "client|setname") link.setup.push_back(command);
    if (name == "reset" || (link.in_multi && (name == "exec" || name == "discard"))) {
      link.in_multi = link.watching = false;
    }
    if (name == "reset") {
      link.setup.clear();
      std::erase(subscribers_, &link);
    }
  }

  Reply change_subscriptions(Link& link, Arguments command) {
    link.setup.push_back(command);
    link.connection->send(command);
    const std::vector<Reply> confirmations = link.connection->drain();
    if (confirmations.back().items().back().integer() == 0) {
      std::erase(subscribers_, &link);
    } else if (std::ranges::find(subscribers_, &link) == subscribers_.end()) {
      subscribers_.push_back(&link);
    }
    const std::span<Reply> replies = arena_.make_array<Reply>(confirmations.size());
    std::ranges::transform(confirmations, replies.begin(), as_push);
    return replies.size() == 1 ? replies[0] : Reply::of(Reply::Type::kSeveral, replies);
  }

  void unsubscribe(Link& link) {
    if (std::erase(subscribers_, &link) > 0) link.connection->ask({"RESET"});
  }

  // A later failover needs this very write if no failover before it drops the write.
  void cut_replicas() {
    for (std::size_t i = failovers_; i < kept_writes_.size() && kept_writes_[i] >= writes_; ++i) {
      if (kept_writes_[i] == writes_)
        replicas_[i] = std::make_unique<RedisNode>(arena_, master_.get());
    }
  }

  void promote(std::unique_ptr<RedisNode> replica, WallTime now) {
    replica->set_clock(now);
    replica->set_read_only(master_->read_only());
    master_ = std::move(replica);
    for (Link& link : links_) {
      if (!link.connection) continue;
      link.connection = master_->connect();
      for (const Arguments command : link.setup) link.connection->send(command);
      link.connection->drain();
    }
  }

  void report(const std::vector<RedisNode::KeyChange>& changes) {
    if (!watch_) return;
    for (const auto& [key, change] : changes) listener_->key_changed(key, change);
  }

  Arena& arena_;
  const std::vector<std::size_t> kept_writes_;
  std::unique_ptr<RedisNode> master_;
  std::vector<std::unique_ptr<RedisNode>> replicas_;  // One for each planned failover.
  std::size_t writes_ = 0;
  std::size_t failovers_ = 0;
  std::deque<Link> links_;
  std::vector<Link*> subscribers_;  // In the order in which they became so.
  redis::Listener* listener_ = nullptr;
  bool watch_ = false;
};

}  // namespace

std::unique_ptr<redis::Store> make_redis_store(Arena& arena, std::vector<std::size_t> kept_writes) {
  return std::make_unique<LiveStore>(arena, std::move(kept_writes));
}

}  // namespace idemsim::live
