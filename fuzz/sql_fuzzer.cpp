// Each line of the input is a statement for the SQL model. Its first byte picks the session, the
// number of parameters and how much time passes; the lines before an empty one are the set-up.
#include <array>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>

#include "idemsim/models/sql/database.hpp"
#include "idemsim/sim/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace idemsim;
  using sql::Value;
  constexpr std::array kParameters{Value::of_integer(1), Value::of_text("a"), Value()};

  Arena arena;
  const auto database = sql::make_model(arena);
  std::istringstream lines(std::string(reinterpret_cast<const char*>(data), size));
  try {
    database->set_up(
        "CREATE TABLE t (k int PRIMARY KEY, v int CHECK (v < 100), s varchar(4) UNIQUE,"
        "                n bigserial, at timestamptz DEFAULT now());"
        "INSERT INTO t (k, v) VALUES (1, 10), (2, 20)",
        {});
    for (std::string line; std::getline(lines, line) && !line.empty();) database->set_up(line, {});
    database->reset();

    std::array<sql::SessionId, 4> sessions{};
    std::array<bool, 4> blocked{};
    for (sql::SessionId& session : sessions) session = database->connect();
    WallTime now = kWallStart;
    for (std::string line; std::getline(lines, line);) {
      if (line.empty()) continue;
      const auto choice = static_cast<std::uint8_t>(line[0]);
      const std::size_t who = choice % 4U;
      now += Duration(choice / 64 * 500);
      database->advance(now);
      while (const auto completion = database->take_completion()) {
        for (std::size_t i = 0; i < sessions.size(); ++i)
          blocked[i] &= sessions[i] != completion->session;
      }
      if (blocked[who]) continue;
      sql::Result result;
      blocked[who] =
          !database->execute(sessions[who], database->prepare(line.substr(1)),
                             std::span(kParameters).first(choice / 4U % 4U), now, result);
      if (!blocked[who]) sql::to_text(result);
    }
    database->dump();
  } catch (const InputError&) {
    return 0;  // A refusal is a proper answer.
  }
  return 0;
}
