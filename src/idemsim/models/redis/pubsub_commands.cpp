#include <algorithm>
#include <vector>

#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

// Channels and patterns are subscribed to in the same way, under different words.
struct Subscriptions {
  std::vector<std::string_view>& own;
  Topics& topics;
};

Subscriptions subscriptions_of(const Call& call, bool patterns) {
  Client& client = call.client();
  if (patterns) return {client.patterns, call.server.clients.patterns};
  return {client.channels, call.server.clients.channels};
}

Reply confirmation(const Call& call, std::string_view word, Reply name) {
  return call.aggregate(Reply::Type::kPush,
                        {bulk(word), name, integer(call.client().subscriptions())});
}

Reply one_or_several(std::span<const Reply> replies) {
  return replies.size() == 1 ? replies[0] : Reply::of(Reply::Type::kSeveral, replies);
}

template <bool Patterns>
Reply subscribe(const Call& call) {
  const auto [own, topics] = subscriptions_of(call, Patterns);
  if (call.client().subscriptions() == 0) call.server.clients.note_new_subscriber(call.client());
  const std::span<Reply> replies = call.items(call.size() - 1);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const std::string_view name = call[i + 1];
    if (std::ranges::find(own, name) == own.end()) {
      own.push_back(name);
      topics.subscribe(call.server.arena, name, call.session);
    }
    replies[i] = confirmation(call, Patterns ? "psubscribe" : "subscribe", bulk(name));
  }
  return one_or_several(replies);
}

template <bool Patterns>
Reply unsubscribe(const Call& call) {
  constexpr std::string_view kWord = Patterns ? "punsubscribe" : "unsubscribe";
  const auto [own, topics] = subscriptions_of(call, Patterns);
  const bool all = call.size() == 1;
  if (all && own.empty()) return confirmation(call, kWord, kNil);
  const std::span<Reply> replies = call.items(all ? own.size() : call.size() - 1);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const std::string_view name = all ? own.front() : call[i + 1];
    if (std::erase(own, name) > 0) topics.unsubscribe(name, call.session);
    replies[i] = confirmation(call, kWord, bulk(name));
  }
  return one_or_several(replies);
}

std::int64_t deliver(const Call& call, const Topic& topic, std::initializer_list<Reply> parts) {
  const Reply message = call.aggregate(Reply::Type::kPush, parts);
  std::int64_t count = 0;
  for (const auto* to = topic.first; to != nullptr; to = to->next, ++count) {
    call.server.clients.post(*to->session, message);
  }
  return count;
}

Reply publish(const Call& call) {
  const Reply channel = bulk(call[1]);
  const Reply text = bulk(call[2]);
  std::int64_t count = 0;
  if (const Topic* topic = call.server.clients.channels.find(call[1])) {
    count += deliver(call, *topic, {bulk("message"), channel, text});
  }
  for (const Topic* pattern : call.server.clients.patterns.all()) {
    if (pattern->first != nullptr && glob_matches(pattern->name.text, call[1])) {
      count += deliver(call, *pattern, {bulk("pmessage"), bulk(pattern->name.text), channel, text});
    }
  }
  return integer(count);
}

Reply pubsub_channels(const Call& call) {
  if (call.size() > 3) {
    call.fail_naming(
        "ERR unknown subcommand or wrong number of arguments for '{}'. Try PUBSUB HELP.", call[1]);
  }
  std::vector<Reply> names;
  for (const Topic* topic : call.server.clients.channels.all()) {
    if (topic->first != nullptr && (call.size() == 2 || glob_matches(call[2], topic->name.text))) {
      names.push_back(bulk(topic->name.text));
    }
  }
  return call.aggregate(Reply::Type::kArray, names);
}

Reply pubsub_numsub(const Call& call) {
  std::vector<Reply> counts;
  for (const std::string_view name : call.arguments.subspan(2)) {
    const Topic* topic = call.server.clients.channels.find(name);
    std::int64_t count = 0;
    for (const auto* at = topic ? topic->first : nullptr; at != nullptr; at = at->next) ++count;
    counts.push_back(bulk(name));
    counts.push_back(integer(count));
  }
  return call.aggregate(Reply::Type::kArray, counts);
}

Reply pubsub_numpat(const Call& call) {
  return integer(std::ranges::count_if(call.server.clients.patterns.all(),
                                       [](const Topic* topic) { return topic->first != nullptr; }));
}

}  // namespace

std::span<const Command> pubsub_commands() {
  static constexpr Command kCommands[] = {
      {"publish", 3, publish},
      {"subscribe", -2, subscribe<false>, kNotInScripts | kWhileSubscribed},
      {"psubscribe", -2, subscribe<true>, kNotInScripts | kWhileSubscribed},
      {"unsubscribe", -1, unsubscribe<false>, kNotInScripts | kWhileSubscribed},
      {"punsubscribe", -1, unsubscribe<true>, kNotInScripts | kWhileSubscribed},
      {"pubsub", -2, nullptr, kHasSubcommands},
      {"pubsub|channels", -2, pubsub_channels},
      {"pubsub|numsub", -2, pubsub_numsub},
      {"pubsub|numpat", 2, pubsub_numpat},
  };
  return kCommands;
}

}  // namespace idemsim::redis
