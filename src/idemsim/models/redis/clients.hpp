// What the model remembers of connections. Most never need a record here.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>
#include <vector>

#include "idemsim/models/redis/store.hpp"
#include "idemsim/models/redis/value.hpp"

namespace idemsim::redis {

struct Command;

struct Transaction {
  struct Queued {
    const Command* command;
    Arguments arguments;
  };
  struct Watched {
    Entry* entry;
    std::uint32_t version;
  };

  void clear() {
    open = rejected = writes = false;
    queued.clear();
    watched.clear();
  }

  bool open = false;
  bool rejected = false;  // A command could not be queued.
  bool writes = false;
  std::vector<Queued> queued;
  std::vector<Watched> watched;
};

struct Client {
  [[nodiscard]] std::size_t subscriptions() const { return channels.size() + patterns.size(); }

  std::string_view name;
  Transaction transaction;
  std::vector<std::string_view> channels;
  std::vector<std::string_view> patterns;
  std::size_t subscriber_rank = 0;  // Orders the sessions by when each became a subscriber.
};

// A channel or a pattern, with its subscribers in order of arrival.
struct Topic {
  struct Subscriber {
    Session* session;
    Subscriber* next;
  };

  Name name;
  Subscriber* first = nullptr;
};

class Topics {
 public:
  void reset() { table_.reset(); }
  void subscribe(Arena& arena, std::string_view name, Session& session);
  void unsubscribe(std::string_view name, const Session& session);
  [[nodiscard]] Topic* find(std::string_view name) const {
    return table_ ? table_->find(name) : nullptr;
  }
  // In order of first use, with those that everyone has left.
  [[nodiscard]] std::span<Topic* const> all() const {
    return table_ ? table_->nodes() : std::span<Topic* const>();
  }

 private:
  std::optional<NameTable<Topic>> table_;
};

class Clients {
 public:
  void reset();
  // Makes the record on first use. Its number, Session::state, is also the client's id.
  Client& of(Session& session);
  // Ends the session's transaction and subscriptions, and forgets its name.
  void forget(Session& session);

  void note_new_subscriber(Client& client) { client.subscriber_rank = ++subscribers_; }
  void post(Session& subscriber, Reply message) {
    outbox_.push_back({{of(subscriber).subscriber_rank, outbox_.size()}, &subscriber, message});
  }
  // One subscriber after another, which is an order that the live store can observe too.
  void deliver_posted(Listener& listener) {
    if (!outbox_.empty()) [[unlikely]] {
      empty_outbox(listener);
    }
  }

  Topics channels;
  Topics patterns;

 private:
  struct Posted {
    std::pair<std::size_t, std::size_t> order;
    Session* subscriber;
    Reply message;
  };

  void empty_outbox(Listener& listener);

  std::vector<Posted> outbox_;
  std::size_t subscribers_ = 0;
  std::deque<Client> records_;  // Kept from run to run, for their capacity.
  std::uint32_t used_ = 0;
};

}  // namespace idemsim::redis
