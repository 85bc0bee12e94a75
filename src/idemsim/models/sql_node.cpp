#include "idemsim/models/sql_node.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::string_view id_of_effect(Arena& arena, const EffectKind& kind, const sql::Result& result) {
  if (kind.id_prefix.empty() || result.rows == 0 || result.columns.empty()) return {};
  const sql::Value& value = result.cells[0];
  if (value.type() != sql::Value::Type::kInteger) return arena.copy(kind.id_prefix + value.text());
  return arena.join(kind.id_prefix, value.integer());
}

SqlCall* find_savepoint(SqlCall* newest, const std::string& name) {
  while (newest != nullptr && (newest->result.command != sql::Command::kSavepoint ||
                               newest->released || newest->statement->savepoint != name)) {
    newest = newest->earlier;
  }
  return newest;
}

}  // namespace

class SqlNode::Close final : public Message {
 public:
  Close(SqlConnection& closed, bool by_crash)
      : Message(Type::kNotice, Link::kStream), connection(closed), crashed(by_crash) {}

  [[nodiscard]] std::string describe() const override {
    return crashed || !connection.last_call->answered ? "(connection closed)" : "ROLLBACK";
  }

  Actor actor;
  SqlConnection& connection;
  bool crashed;
};

SqlNode::SqlNode(Engine& engine, std::unique_ptr<sql::Database> database)
    : Endpoint(engine, "postgres", Role::kDatabase), database_(std::move(database)) {
  engine.keep_time_for(*this);
}

void SqlNode::begin_run() {
  database_->reset();
  blocked_.clear();
  commits_ = 0;
  committed_ = Signal();
  state_.reset();
  if (engine().tracing()) catch_up();
}

void SqlNode::send_close(Endpoint& client, SqlConnection& connection) {
  static constexpr Label kClose("close");
  const SqlCall& last = *connection.last_call;
  const bool in_flight = last.sent != kNever && !last.arrived;
  if (connection.closed || last.site.actor == nullptr || (!connection.connected && !in_flight))
    return;
  const Site& site = last.site;
  auto& message = engine().arena.make<Close>(connection, client.condition().down);
  message.actor = Actor(site.actor, kClose, site.step);
  message.site = {&message.actor, 0, site.situation + 1, site.action + 1};
  message.from = &client;
  message.to = this;
  engine().send(message);
}

void SqlNode::receive(Message& message) {
  if (message.type == Message::Type::kCall) {
    execute(static_cast<SqlCall&>(message));
  } else {
    SqlConnection& connection = static_cast<Close&>(message).connection;
    SqlCall& last = *connection.last_call;
    last.close_after = last.sent != kNever && !last.arrived;
    if (!last.close_after) close(connection);
  }
  catch_up();
}

void SqlNode::execute(SqlCall& call) {
  SqlConnection& connection = *call.connection;
  call.arrived = true;
  if (!std::exchange(connection.connected, true)) connection.session = database_->connect();
  if (database_->execute(connection.session, *call.statement, call.parameters, clock(),
                         call.result)) {
    complete(call);
  } else {
    blocked_.push_back(&call);
    engine().faults.observed(call.site);
  }
  if (call.close_after) close(connection);
}

void SqlNode::complete(SqlCall& call) {
  SqlConnection& connection = *call.connection;
  const sql::Result& result = call.result;
  if (result.error != nullptr) {
    // No strategy could hold, and none would be to blame.
    if (call.business && is_mistake(result.error->sqlstate)) {
      throw InputError(fmt::format("the effect's statement {} failed: {}",
                                   quoted_text(call.statement->text),
                                   printable(result.error->message)));
    }
    call.failure = &engine().arena.make<Failure>(
        Failure{Failure::Kind::kRejected, result.error->message, result.error->sqlstate});
  } else {
    keep_ledger(call);
  }
  if (result.changed) {
    connection.has_changes = true;
    if (engine().faults.aimed()) engine().faults.changed(call.site);
  } else {
    engine().faults.observed(call.site);
  }
  if (result.state == sql::TransactionState::kIdle) {
    const bool committed = result.error == nullptr && result.command != sql::Command::kRollback;
    if (committed) commit_effects(connection.uncommitted, call);
    end_transaction(connection, committed);
    connection.has_settings |= committed && result.command == sql::Command::kSet;
    if (!connection.has_settings && std::exchange(connection.connected, false)) {
      database_->disconnect(connection.session, clock());
    }
  } else if (engine().tracing() && connection.span == kNoRecord && !connection.closed) {
    connection.span = engine().next_record();
    Record& span = engine().record(Record::Kind::kSpan, *this, call.site.actor, "transaction");
    span.peer = call.from->id();
    span.until = kNever;
  }
  engine().reply(call);
}

void SqlNode::keep_ledger(SqlCall& call) {
  SqlCall*& newest = call.connection->uncommitted;
  const sql::Command command = call.result.command;
  // A write that missed its row did not happen. A DELETE that finds none has what it came for.
  if (call.result.rows == 0 &&
      (command == sql::Command::kInsert || command == sql::Command::kUpdate))
    call.operation = OperationId::kNone;
  if (call.operation != OperationId::kNone) {
    call.result.effect_id =
        id_of_effect(engine().arena, engine().history.effect_kinds[call.effect], call.result);
  }
  if (call.operation != OperationId::kNone || command == sql::Command::kSavepoint) {
    call.earlier = std::exchange(newest, &call);
  } else if (command == sql::Command::kRollbackTo) {
    newest = find_savepoint(newest, call.statement->savepoint);
  } else if (command == sql::Command::kRelease) {
    const SqlCall* const oldest = find_savepoint(newest, call.statement->savepoint);
    for (SqlCall* each = newest; each != oldest->earlier; each = each->earlier)
      each->released = true;
  }
}

void SqlNode::commit_effects(SqlCall* newest, const SqlCall& cause) {
  if (newest == nullptr) return;
  commit_effects(newest->earlier, cause);
  if (newest->operation == OperationId::kNone) return;
  engine().record_effect(*this, cause,
                         {.operation = newest->operation,
                          .kind = newest->effect,
                          .id = newest->result.effect_id,
                          .changed = newest->result.changed});
}

void SqlNode::end_transaction(SqlConnection& connection, bool committed) {
  connection.uncommitted = nullptr;
  if (std::exchange(connection.has_changes, false)) {
    if (engine().faults.aimed()) engine().faults.changed(connection.last_call->site);
    if (committed) {
      ++commits_;
      committed_.notify_all();
    }
  }
  if (connection.span == kNoRecord) return;
  Record& span = engine().trace()->records[std::exchange(connection.span, kNoRecord)];
  span.until = engine().now();
  span.detail = committed ? "committed" : "rolled back";
}

void SqlNode::connection_lost(Call& call) {
  close(*static_cast<SqlCall&>(call).connection);
  catch_up();
}

void SqlNode::close(SqlConnection& connection) {
  connection.closed = true;
  if (std::exchange(connection.connected, false))
    database_->disconnect(connection.session, clock());
  end_transaction(connection, false);
}

void SqlNode::catch_up() {
  while (const std::optional<sql::Completion> completion = database_->take_completion()) {
    const auto found = std::ranges::find(blocked_, completion->session,
                                         [](SqlCall* call) { return call->connection->session; });
    if (found == blocked_.end()) {
      // The server ended an idle transaction itself, which frees its locks as an expiry would.
      engine().faults.expired();
      continue;
    }
    SqlCall& call = **found;
    blocked_.erase(found);
    static_cast<sql::Result&>(call.result) = completion->result;
    complete(call);
  }
  engine().expect_deadline(next_deadline());
  Trace* trace = engine().trace();
  if (trace != nullptr && trace->with_state)
    state_.record(*trace, id(), engine().now(), clock(), database_->dump());
}

Time SqlNode::next_deadline() {
  const std::optional<WallTime> deadline = database_->next_deadline();
  return deadline ? Time(*deadline - kWallStart) : kNever;
}

void SqlNode::on_deadline() {
  database_->advance(clock());
  catch_up();
}

sql::Result SqlNode::ask(std::string_view statement) {
  const sql::SessionId session = database_->connect();
  sql::Result result;
  if (!database_->execute(session, prepare(statement), {}, clock(), result)) {
    throw InputError(
        fmt::format("the property's query {} waits for a lock", quoted_text(statement)));
  }
  database_->disconnect(session, clock());
  if (result.error != nullptr) {
    throw InputError(fmt::format("the property's query {} failed: {}", quoted_text(statement),
                                 result.error->message));
  }
  return result;
}

}  // namespace idemsim
