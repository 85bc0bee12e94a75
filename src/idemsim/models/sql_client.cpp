#include "idemsim/models/sql_client.hpp"

#include <cctype>

#include "idemsim/models/server.hpp"
#include "idemsim/models/sql_node.hpp"

namespace idemsim {
namespace {

constexpr Failure kTransactionOver{Failure::Kind::kConnectionLost, "the transaction is over", {}};

// The statement on one line, with its parameters in their places.
std::string with_parameters(std::string_view text, std::span<const sql::Value> parameters) {
  std::string line;
  bool in_literal = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\'') in_literal = !in_literal;
    std::size_t number = 0;
    const char* end = text.data() + i + 1;
    if (c == '$' && !in_literal) end = std::from_chars(end, text.end(), number).ptr;
    if (number >= 1 && number <= parameters.size()) {
      line += sql::to_literal(parameters[number - 1]);
      i = static_cast<std::size_t>(end - text.data()) - 1;
    } else if (in_literal || std::isspace(static_cast<unsigned char>(c)) == 0) {
      line += c;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  return line;
}

}  // namespace

std::string SqlCall::describe() const {
  return is_reply ? sql::to_text(result) : with_parameters(statement->text, parameters);
}

std::uint64_t SqlCall::result_hash() const {
  std::uint64_t hash = result.count();
  for (const sql::Value& cell : std::span(result.cells, result.count() * result.columns.size()))
    hash = mix(hash + raw(cell.type()), cell.hash());
  return hash;
}

Arena& SqlClient::arena() const { return cluster_.engine.arena; }

SqlCall& SqlClient::make_call_with(std::string_view statement,
                                   std::span<const sql::Value> parameters) {
  auto& call = arena().make<SqlCall>(cluster_.database->prepare(statement), parameters);
  call.to = cluster_.database;
  return call;
}

BeginAwaiter SqlClient::begin(Isolation isolation) {
  SqlCall& call = make_call(
      isolation == Isolation::kReadCommitted ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ");
  // After a SET, the transaction is meant to run in that same session.
  const bool reuse = own_ != nullptr && own_->pooled;
  call.connection = reuse ? std::exchange(own_, nullptr) : &arena().make<SqlConnection>();
  return {*this, call};
}

Task<> SqlClient::idle(Duration interval) {
  co_await Sleep(interval);
  SqlNode& database = *cluster_.database;
  if (database.commits() == commits_seen_) {
    co_await Wait(database.committed(), kDurationMax);
    co_await Sleep(interval / 2);
  }
  commits_seen_ = database.commits();
}

void SqlClient::release(SqlConnection& connection) {
  if (std::exchange(connection.pooled, false)) server_.pool().notify();
}

void SqlClient::drop(SqlConnection& connection) {
  if (std::exchange(connection.over, true) || !connection.pooled) return;
  release(connection);
  cluster_.database->send_close(server_, connection);
}

void SqlAwaiter::start(Fiber& fiber) {
  SqlClient& owner = *client_;
  if (call_->connection == nullptr) {
    if (owner.own_ == nullptr || owner.own_->over)
      owner.own_ = &owner.arena().make<SqlConnection>();
    call_->connection = owner.own_;
  }
  SqlConnection& link = *call_->connection;
  if (link.over) return fiber.unwind(kTransactionOver);
  started_ = true;
  link.last_call = call_;
  link.pooled = link.pooled || owner.server_.pool().try_take();
  if (link.pooled) return fiber.call(*call_);
  fiber.call_through(owner.server_.pool(), owner.cluster_.options.pool_timeout, link.pooled,
                     *call_);
}

void SqlAwaiter::finish() {
  started_ = false;
  SqlConnection& link = *call_->connection;
  const Failure* failure = call_->failure;
  if (!call_->answered || (failure != nullptr && failure->kind != Failure::Kind::kRejected)) {
    return client_->drop(link);
  }
  if (call_->result.state != sql::TransactionState::kIdle) return;
  if (link.has_settings && &link == client_->own_) return;
  if (link.has_settings) return client_->drop(link);
  client_->release(link);
  link.over = &link != client_->own_;
}

Transaction::~Transaction() {
  if (connection_ != nullptr) client_->drop(*connection_);
}

SqlAwaiter Transaction::send(SqlCall& call) {
  call.connection = connection_;
  return {*client_, call};
}

}  // namespace idemsim
