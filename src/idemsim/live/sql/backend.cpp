#include "idemsim/live/sql/backend.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <poll.h>

#include "idemsim/models/sql/types.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

constexpr std::chrono::seconds kBackendPatience{60};
constexpr std::chrono::nanoseconds kBackendPoll{200'000};

sql::Type type_of(Oid oid) {
  switch (oid) {
    case 16:
      return sql::Type::kBoolean;
    case 20:
    case 21:
    case 23:
    case 1700:
      return sql::Type::kNumeric;
    case 1114:
    case 1184:
      return sql::Type::kTimestampTz;
    case 1186:
      return sql::Type::kInterval;
    default:
      return sql::Type::kText;
  }
}

sql::Command command_of(std::string_view tag) {
  using sql::Command;
  constexpr auto kTags = std::to_array<std::pair<std::string_view, Command>>({
      {"SELECT", Command::kSelect},
      {"INSERT", Command::kInsert},
      {"UPDATE", Command::kUpdate},
      {"DELETE", Command::kDelete},
      {"BEGIN", Command::kBegin},
      {"START", Command::kBegin},
      {"COMMIT", Command::kCommit},
      {"ROLLBACK", Command::kRollback},
      {"SAVEPOINT", Command::kSavepoint},
      {"RELEASE", Command::kRelease},
      {"CREATE", Command::kCreate},
  });
  const auto* found =
      std::ranges::find_if(kTags, [&](const auto& entry) { return tag.starts_with(entry.first); });
  return found != kTags.end() ? found->second : Command::kSet;
}

sql::Result decode(PGresult* answer, Arena& arena) {
  const int width = PQnfields(answer);
  const int height = PQntuples(answer);
  const auto columns = arena.make_array<std::string_view>(static_cast<std::size_t>(width));
  const auto cells =
      arena.make_array<sql::Value>(columns.size() * static_cast<std::size_t>(height));
  for (int column = 0; column < width; ++column)
    columns[static_cast<std::size_t>(column)] = arena.copy(PQfname(answer, column));
  sql::Value* cell = cells.data();
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column, ++cell) {
      if (PQgetisnull(answer, row, column) != 0) continue;
      const auto text = sql::Value::of_text(arena.copy(PQgetvalue(answer, row, column)));
      *cell = sql::read_as(text, type_of(PQftype(answer, column)), arena);
    }
  }
  const auto affected = static_cast<std::uint32_t>(std::strtoul(PQcmdTuples(answer), nullptr, 10));
  return {.columns = columns,
          .cells = cells.data(),
          .rows = width > 0 ? static_cast<std::uint32_t>(height) : affected,
          .command = command_of(PQcmdStatus(answer))};
}

}  // namespace

Backend::Backend(const std::string& connection_string)
    : connection_(PQconnectdb(connection_string.c_str())) {
  if (closed())
    throw InputError(fmt::format("cannot connect to the private PostgreSQL: {}",
                                 PQerrorMessage(connection_.get())));
  process_ = PQbackendPID(connection_.get());
  PQsetNoticeReceiver(connection_.get(), receive_notice, this);
  start_afresh();
}

Backend::~Backend() {
  // A statement that is still blocked would keep the process.
  if (sent_ && !closed()) kill(process_, SIGTERM);
  thaw();
  connection_.reset();
  const auto deadline = std::chrono::steady_clock::now() + kBackendPatience;
  while (!gone() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(kBackendPoll);
}

sql::TransactionState Backend::state() const {
  switch (PQtransactionStatus(connection_.get())) {
    case PQTRANS_INTRANS:
      return sql::TransactionState::kOpen;
    case PQTRANS_INERROR:
      return sql::TransactionState::kAborted;
    default:
      return sql::TransactionState::kIdle;
  }
}

bool Backend::closed() const { return PQstatus(connection_.get()) != CONNECTION_OK; }

sql::Result Backend::ask(const std::string& script, Arena& arena,
                         std::span<const sql::Value> parameters) {
  if (parameters.empty()) {
    sent_ = true;
    PQsendQuery(connection_.get(), script.c_str());
  } else {
    send(script, parameters);
  }
  wait_until([&] { return answered(); });
  const sql::Result result = take_answer(arena);
  if (result.error != nullptr)
    throw InputError(fmt::format("PostgreSQL answered: {}", result.error->message));
  return result;
}

void Backend::start_afresh() {
  Arena arena;
  ask("ROLLBACK; RESET ALL; SET timezone = 'UTC'; SET datestyle = ISO; SET client_encoding = UTF8",
      arena);
}

std::string Backend::quote(std::string_view identifier) const {
  const std::unique_ptr<char, void (*)(void*)> quoted(
      PQescapeIdentifier(connection_.get(), identifier.data(), identifier.size()), PQfreemem);
  invariant(quoted != nullptr, "a name from the server can be quoted");
  return quoted.get();
}

void Backend::send(const std::string& statement, std::span<const sql::Value> parameters) {
  std::vector<std::string> texts(parameters.size());
  std::vector<const char*> values(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    texts[i] = parameters[i].text();
    if (!parameters[i].null()) values[i] = texts[i].c_str();
  }
  sent_ = true;
  if (PQsendQueryParams(connection_.get(), statement.c_str(), static_cast<int>(values.size()),
                        nullptr, values.data(), nullptr, nullptr, 0) == 0) {
    throw InputError(
        fmt::format("cannot send to PostgreSQL: {}", PQerrorMessage(connection_.get())));
  }
}

bool Backend::answered() {
  PQconsumeInput(connection_.get());
  while (PQisBusy(connection_.get()) == 0) {
    std::unique_ptr<PGresult, Free> result(PQgetResult(connection_.get()));
    if (result == nullptr) return sent_ || closed();
    note_error(*result);
    answer_ = std::move(result);
  }
  return false;
}

sql::Result Backend::take_answer(Arena& arena) {
  sql::Result result{.error = &sql::kSessionClosed};
  if (!sqlstate_.empty()) {
    result.error = &arena.make<sql::Error>(sql::Error{arena.copy(sqlstate_), arena.copy(message_)});
  } else if (!closed()) {
    result = decode(answer_.get(), arena);
    result.changed = changed_;
  }
  result.state = state();
  sent_ = changed_ = false;
  sqlstate_.clear();
  return result;
}

void Backend::receive_notice(void* self, const PGresult* notice) {
  Backend& backend = *static_cast<Backend*>(self);
  const char* sqlstate = PQresultErrorField(notice, PG_DIAG_SQLSTATE);
  const std::string_view severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
  if (sqlstate != nullptr && sqlstate == kRowChangedSqlstate) backend.changed_ = true;
  // Between statements, libpq passes an error on as a notice.
  if (severity == "FATAL") backend.note_error(*notice);
}

void Backend::note_error(const PGresult& error) {
  const char* sqlstate = PQresultErrorField(&error, PG_DIAG_SQLSTATE);
  if (sqlstate == nullptr) return;
  sqlstate_ = sqlstate;
  message_ = PQresultErrorField(&error, PG_DIAG_MESSAGE_PRIMARY);
}

void Backend::wait_until(const std::function<bool()>& ready) const {
  const auto deadline = std::chrono::steady_clock::now() + kBackendPatience;
  do {
    if (std::chrono::steady_clock::now() > deadline)
      throw InputError("the private PostgreSQL did not answer within a minute");
    pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
    constexpr timespec kTimeout{.tv_nsec = kBackendPoll.count()};
    ppoll(&socket, 1, &kTimeout, nullptr);
  } while (!ready());
}

// The letter after the program's name in /proc, or X if there is no such process.
char Backend::process_state() const {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process_)), status);
  return status.empty() ? 'X' : status.at(status.rfind(')') + 2);
}

bool Backend::gone() const {
  const char letter = process_state();
  return letter == 'X' || letter == 'Z';
}

bool Backend::asleep() const { return process_state() == 'S' || gone(); }

void Backend::freeze() {
  wait_until([&] { return asleep(); });
  kill(process_, SIGSTOP);
  frozen_ = true;
  // Otherwise it could still take a signal with a lower number first, such as SIGALRM.
  wait_until([&] { return process_state() == 'T' || gone(); });
}

void Backend::thaw() {
  if (std::exchange(frozen_, false)) kill(process_, SIGCONT);
}

}  // namespace idemsim::live
