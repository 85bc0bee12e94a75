#include "idemsim/live/service/conversation.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>

#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

// In a row, with no time passing. Past it, a process is taken to be in an endless loop.
constexpr int kExchangesMax = 10'000;

}  // namespace

void Conversation::attach(InstantRedis& redis) {
  redis_ = &redis;
  for (auto& [id, line] : lines_) {
    line.session = nullptr;
    if (line.setup.subscribed()) session(id);
  }
}

void Conversation::detach() {
  for (auto& [id, line] : lines_) {
    if (line.session != nullptr) redis_->close(*std::exchange(line.session, nullptr));
  }
}

redis::Session& Conversation::session(ConnectionId id) {
  RedisLine& line = lines_.at(id);
  if (line.session == nullptr) {
    line.session = &redis_->open();
    for (const RedisCommand& command : line.setup.commands())
      redis_->execute(*line.session, command);
  }
  return *line.session;
}

std::vector<Output> Conversation::listen() {
  std::vector<Output> said;
  for (int exchange = 0; exchange < kExchangesMax; ++exchange) {
    std::set<ConnectionId> lines;
    for (Output& output : process.settle()) {
      if (output.channel == Channel::kRedis) lines.insert(output.connection);
      if (take(output)) said.push_back(std::move(output));
    }
    bool answered = false;
    for (const ConnectionId id : lines) answered |= keep_house(id);
    if (!answered) return said;
  }
  process.fail("hangs: it greets or pings Redis without end");
}

// Returns whether the output is one for listen() to return.
bool Conversation::take(Output& output) {
  const ConnectionId id = output.connection;
  if (output.channel == Channel::kCaller) {
    process.sockets().reset(id);
    return open_requests_.erase(id) > 0;
  }
  if (output.channel == Channel::kGateway) {
    if (!output.closed) gateway_calls_[id] = output.http.keep_alive;
    return !output.closed;
  }
  RedisLine& line = lines_[id];
  line.closed = output.closed;
  if (output.closed) return false;
  boost::to_upper(output.command[0]);
  scripts_.expand(output.command);
  line.unanswered.push_back(output.command);
  return !is_housekeeping(output.command);
}

// Returns whether it answered anything.
bool Conversation::keep_house(ConnectionId id) {
  RedisLine& line = lines_.at(id);
  bool answered = false;
  for (; !line.unanswered.empty() && is_housekeeping(line.unanswered.front()); answered = true) {
    answer_first(id, redis_->execute(session(id), line.unanswered.front()));
  }
  if (line.closed && line.unanswered.empty()) {
    if (line.session != nullptr) redis_->close(*line.session);
    lines_.erase(id);
  }
  return answered;
}

void Conversation::answer_first(ConnectionId id, const redis::Reply& reply) {
  RedisLine& line = lines_.at(id);
  if (!reply.error()) line.setup.note(line.unanswered.front());
  process.sockets().send(id, encode(reply, session(id).protocol));
  if (same_name(line.unanswered.front()[0], "quit")) {
    process.sockets().close(id);
    line.closed = true;
  }
  line.unanswered.pop_front();
}

void Conversation::answer_redis(ConnectionId id, const redis::Reply& reply) {
  answer_first(id, reply);
  keep_house(id);
}

void Conversation::push(const redis::Session& subscriber, const redis::Reply& message) {
  for (const auto& [id, line] : lines_) {
    if (line.session == &subscriber && line.setup.subscribed()) {
      process.sockets().send(id, encode(message, subscriber.protocol));
    }
  }
}

void Conversation::answer_gateway(ConnectionId id, HttpMessage response) {
  const auto call = gateway_calls_.extract(id);
  if (call.empty()) return;
  response.headers.emplace_back("Content-Type", "application/json");
  response.keep_alive = call.mapped();
  process.sockets().send(id, encode(response));
  if (!call.mapped()) process.sockets().close(id);
}

void Conversation::reset(ConnectionId id) {
  process.sockets().reset(id);
  gateway_calls_.erase(id);
  lines_.erase(id);
}

ConnectionId Conversation::send_request(HttpMessage request) {
  return *open_requests_.insert(process.send_request(std::move(request))).first;
}

bool Conversation::serve_instantly(std::vector<RedisCommand>* log) {
  const auto waits = [](const auto& line) { return !line.second.unanswered.empty(); };
  for (int exchange = 0; exchange < kExchangesMax; ++exchange) {
    for (auto line = std::ranges::find_if(lines_, waits); line != lines_.end();
         line = std::ranges::find_if(lines_, waits)) {
      const RedisCommand& command = line->second.unanswered.front();
      if (log != nullptr && !changes_subscriptions(command)) log->push_back(command);
      answer_redis(line->first, redis_->execute(session(line->first), command));
    }
    while (!gateway_calls_.empty()) {
      answer_gateway(gateway_calls_.begin()->first, {.status = 200, .body = R"({"id":"ch_0"})"});
    }
    listen();
    if (gateway_calls_.empty() && std::ranges::none_of(lines_, waits)) return true;
  }
  return false;
}

}  // namespace idemsim::live
