#include "live_sql/interleavings.hpp"

#include <array>
#include <random>
#include <string_view>

#include <fmt/core.h>

namespace idemsim::sql {

// The table q is large enough for the model to use its indexes, and t and p may grow to be.
const char* const kInterleavingSchema = R"(
    CREATE TABLE t (k int PRIMARY KEY, v int NOT NULL DEFAULT 0 CHECK (v < 5), s varchar(2) UNIQUE);
    INSERT INTO t VALUES (1, 1, 'a'), (2, 2, NULL);
    CREATE TABLE p (id bigint GENERATED ALWAYS AS IDENTITY, a text, b smallint,
                    at timestamptz DEFAULT now(), PRIMARY KEY (a, b));
    CREATE UNIQUE INDEX ON p (id);
    CREATE TABLE q (id bigserial PRIMARY KEY, v int, done boolean NOT NULL DEFAULT false);
    INSERT INTO q (v) VALUES (1), (2), (3), (4), (NULL), (1), (2), (3), (4), (NULL), (1), (2), (3))";

namespace {

using Forms = std::vector<std::string_view>;

// # is a small number and @ a letter, each as a literal or a parameter; {a|b} is a choice.
constexpr std::string_view kSetTimeout =
    "SET {lock_timeout|statement_timeout|deadlock_timeout} = {500|'1s'|'1500ms'}";
const std::vector<Forms> kFormGroups{
    {"INSERT INTO t (k, v) VALUES (#, #){| RETURNING *}",
     "INSERT INTO t VALUES (#, DEFAULT, @), (#, #, @)", "INSERT INTO t VALUES (#, #, @)"},
    {"INSERT INTO t VALUES (#, #, {@|NULL}) ON CONFLICT {|(k)|(s)|ON CONSTRAINT t_pkey} DO NOTHING",
     "INSERT INTO t (k, s) VALUES (#, @), (#, @) ON CONFLICT {|(k)|(s)} DO NOTHING RETURNING k"},
    {"INSERT INTO t VALUES (#, #, {@|NULL}) ON CONFLICT ({k|s}) DO UPDATE SET {v = t.v + "
     "excluded.v|s = excluded.s|k = #}{| WHERE t.v < excluded.v} RETURNING *",
     "INSERT INTO t AS x (k) VALUES (#), (#) ON CONFLICT (k) DO UPDATE SET v = x.v + 1"},
    {"UPDATE t SET v = {v + 1|#|v} WHERE k = #{| RETURNING v}",
     "UPDATE t SET v = # WHERE {v = #|k = # AND v < #|k IN (#, #)|v % 2 = 0}",
     "UPDATE t SET v = v + 1"},
    {"UPDATE t SET {k = #|s = @|s = NULL|s = s || 'x'|k = k + 1} WHERE {k = #|s = @|v BETWEEN 1 "
     "AND #} RETURNING *"},
    {"DELETE FROM t WHERE {k = #|v = #|s IS NULL|s IS DISTINCT FROM @}{| RETURNING *}"},
    {"SELECT * FROM t{| WHERE k = #| ORDER BY v DESC, k}",
     "SELECT count(*), count(s), sum(v), min(s), max(k) FROM t"},
    {"SELECT * FROM t WHERE k = # FOR {UPDATE|NO KEY UPDATE|SHARE}",
     "SELECT * FROM t WHERE k = 1 FOR {SHARE|SHARE|UPDATE}", "UPDATE t SET v = # WHERE k = 1"},
    {"SELECT * FROM t{| WHERE v < #}{| ORDER BY k DESC| ORDER BY v, k LIMIT 1{| OFFSET 1}} FOR "
     "{UPDATE|SHARE}{|| NOWAIT| SKIP LOCKED}"},
    {"INSERT INTO p (a, b) VALUES (@, {1|#}){| ON CONFLICT DO NOTHING| ON CONFLICT (b, a) DO "
     "UPDATE SET at = clock_timestamp()} RETURNING *",
     "UPDATE p SET at = now() WHERE at < statement_timestamp() - interval '500 ms' RETURNING *",
     "DELETE FROM p WHERE a = @ RETURNING id, CURRENT_TIMESTAMP - at"},
    {"SELECT * FROM q {|WHERE NOT done|WHERE v = #|WHERE v IS NULL} ORDER BY {id|id DESC|v NULLS "
     "FIRST, id|v DESC, id} LIMIT #{| OFFSET #}{| FOR UPDATE| FOR UPDATE SKIP LOCKED| FOR SHARE}",
     "UPDATE q SET {done = NOT done|v = #|id = id + 1|id = #} WHERE {id = #|id IN (#, #, 13)|v = "
     "#|v = # AND done} RETURNING id",
     "DELETE FROM q WHERE id = #",
     "INSERT INTO q {(v) VALUES (#)|(id) VALUES (#)|DEFAULT VALUES} RETURNING id"},
    {"SELECT pg_{|try_}advisory_xact_lock({1|2|hashtext(@)|1, #})"},
    {"SAVEPOINT {a|b}", "SAVEPOINT a", "{RELEASE|ROLLBACK TO|ROLLBACK TO} {a|a|b}"},
    {kSetTimeout, "SET LOCAL {lock_timeout|statement_timeout} = {0|250|DEFAULT}",
     "SET {|LOCAL} idle_in_transaction_session_timeout = {'1s'|'2.5s'|0}",
     "SET {TRANSACTION|SESSION CHARACTERISTICS AS TRANSACTION} ISOLATION LEVEL {READ "
     "COMMITTED|REPEATABLE READ}"},
};

class MoveMaker {
 public:
  explicit MoveMaker(std::uint64_t seed) : random_(seed) {}

  // Each interleaving uses a few groups of forms only, so that rare combinations meet often.
  std::vector<Move> make() {
    const int sessions = pick(4) == 0 ? 2 : 3;
    const std::string_view begin =
        std::array{"BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ",
                   "{BEGIN|START TRANSACTION ISOLATION LEVEL REPEATABLE READ}"}[pick(3)];
    std::vector<const Forms*> groups(2 + pick(3));
    for (const Forms*& group : groups) group = &kFormGroups[pick(kFormGroups.size())];
    numbers_ = 2 + pick(3);

    std::vector<Move> moves;
    for (int who = 1; who <= sessions; ++who) {
      if (pick(3) == 0) expand(kSetTimeout, moves.emplace_back(Move{.who = who}));
    }
    std::array<bool, 4> open{};
    while (moves.size() < 60) {
      const std::size_t who = 1 + pick(static_cast<std::size_t>(sessions));
      Move move{.who = static_cast<int>(who)};
      const std::size_t roll = pick(100);
      if (roll < 8) {
        move.kind = Move::Kind::kPassTime;
        move.time = Duration(std::array{0, 0, 1, 250, 500, 3000}[pick(6)]);
      } else if (roll < 9) {
        move.kind = Move::Kind::kDisconnect;
        open[who] = false;
      } else if (open[who] ? roll < 26 : roll < 80) {
        expand(open[who] ? "{COMMIT|COMMIT|ROLLBACK}" : begin, move);
        open[who] = !open[who];
      } else {
        const Forms& forms = *groups[pick(groups.size())];
        expand(forms[pick(forms.size())], move);
      }
      moves.push_back(std::move(move));
    }
    return moves;
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  void expand(std::string_view form, Move& move) {
    for (std::size_t i = 0; i < form.size(); ++i) {
      if (form[i] == '#') {
        add_value(Value::of_integer(static_cast<std::int64_t>(1 + pick(numbers_))), move);
      } else if (form[i] == '@') {
        add_value(Value::of_text(std::string_view("abcd").substr(pick(numbers_), 1)), move);
      } else if (form[i] == '{') {
        const Forms choices = split_choices(form, i);
        expand(choices[pick(choices.size())], move);
      } else {
        move.statement += form[i];
      }
    }
  }

  // Moves `at` from the opening brace to the closing one.
  static Forms split_choices(std::string_view form, std::size_t& at) {
    Forms choices;
    std::size_t start = ++at;
    for (int depth = 0; depth > 0 || form[at] != '}'; ++at) {
      depth += static_cast<int>(form[at] == '{') - static_cast<int>(form[at] == '}');
      if (form.substr(at).starts_with("|| '")) {
        ++at;  // The SQL operator.
      } else if (depth == 0 && form[at] == '|') {
        choices.push_back(form.substr(start, at - start));
        start = at + 1;
      }
    }
    choices.push_back(form.substr(start, at - start));
    return choices;
  }

  void add_value(Value value, Move& move) {
    if (pick(2) == 0) {
      move.statement += to_literal(value);
      return;
    }
    move.parameters.push_back(value);
    move.statement += fmt::format("${}", move.parameters.size());
  }

  std::mt19937_64 random_;
  std::size_t numbers_ = 0;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Move& move) {
  if (move.kind == Move::Kind::kPassTime) return out << "pass " << move.time.count() << " ms";
  out << move.who << ": " << (move.kind == Move::Kind::kDisconnect ? "disconnect" : move.statement);
  for (const Value& value : move.parameters) out << " [" << to_literal(value) << "]";
  return out;
}

rc::Gen<std::vector<Move>> interleavings() {
  const auto seeds =
      rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  return rc::gen::shrink(
      rc::gen::map(seeds, [](std::uint64_t seed) { return MoveMaker(seed).make(); }),
      [](std::vector<Move> moves) { return rc::shrink::removeChunks(std::move(moves)); });
}

}  // namespace idemsim::sql
