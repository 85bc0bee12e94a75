#include "idemsim/models/redis/clients.hpp"

#include <algorithm>

#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

void clear_client(Client& client) {
  client.name = {};
  client.transaction.clear();
  client.channels.clear();
  client.patterns.clear();
}

}  // namespace

void Topics::subscribe(Arena& arena, std::string_view name, Session& session) {
  if (!table_) table_.emplace(arena, 16);
  Topic::Subscriber** end = &table_->find_or_add(arena, name).first;
  while (*end != nullptr) end = &(*end)->next;
  *end = &arena.make<Topic::Subscriber>(Topic::Subscriber{&session, nullptr});
}

void Topics::unsubscribe(std::string_view name, const Session& session) {
  Topic::Subscriber** link = &find(name)->first;
  while ((*link)->session != &session) link = &(*link)->next;
  *link = (*link)->next;
}

void Clients::reset() {
  channels.reset();
  patterns.reset();
  outbox_.clear();
  subscribers_ = used_ = 0;
}

Client& Clients::of(Session& session) {
  if (session.state == 0) {
    if (used_ == records_.size()) records_.emplace_back();
    clear_client(records_[used_]);
    session.state = ++used_;
  }
  invariant(session.state <= used_, "a Redis session belongs to this run");
  return records_[session.state - 1];
}

void Clients::empty_outbox(Listener& listener) {
  std::ranges::sort(outbox_, {}, &Posted::order);
  for (const Posted& posted : outbox_) listener.pushed(*posted.subscriber, posted.message);
  outbox_.clear();
}

void Clients::forget(Session& session) {
  if (session.state == 0) return;
  Client& client = of(session);
  for (const std::string_view name : client.channels) channels.unsubscribe(name, session);
  for (const std::string_view name : client.patterns) patterns.unsubscribe(name, session);
  clear_client(client);
}

}  // namespace idemsim::redis
