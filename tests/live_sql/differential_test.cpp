// The same interleavings go to the model and to PostgreSQL, and all that comes back must agree.
#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>

#include <gmock/gmock.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "live_sql/databases.hpp"
#include "live_sql/interleavings.hpp"

namespace idemsim::sql {
namespace {

std::string play(const Move& move, Sessions& sessions) {
  switch (move.kind) {
    case Move::Kind::kPassTime:
      return sessions.pass(move.time == Duration(0) ? sessions.time_to_deadline() : move.time);
    case Move::Kind::kDisconnect:
      return sessions.disconnect(move.who);
    case Move::Kind::kStatement:
      break;
  }
  return sessions.blocked(move.who) ? "is blocked"
                                    : sessions.run(move.who, move.statement, move.parameters);
}

void add_ending(std::vector<Move>& moves) {
  moves.push_back({.kind = Move::Kind::kPassTime, .time = std::chrono::seconds(10)});
  for (const int who : {1, 2, 3, 1, 2, 1}) moves.push_back({.who = who, .statement = "COMMIT"});
  for (const char* table : {"t", "p", "q"})
    moves.push_back({.who = 4, .statement = fmt::format("SELECT * FROM {}", table)});
}

// Returns the story so far, and fails the property at the first difference.
std::string compare(const std::vector<Move>& moves, Twins& twins) {
  Sessions real(*twins.real, twins.real_arena, in_full);
  Sessions model(*twins.model, twins.model_arena, in_full);
  std::string story;
  for (const Move& move : moves) {
    const auto outcome = [&](Sessions& sessions) {
      std::ostringstream line;
      line << move << "  ->  " << play(move, sessions);
      line << "; next deadline in " << sessions.time_to_deadline().count() << "\n";
      return line.str();
    };
    const std::string expected = outcome(real);
    const std::string actual = outcome(model);
    if (actual != expected)
      RC_FAIL(fmt::format("{}postgres: {}model:    {}", story, expected, actual));
    story += expected;
  }
  RC_ASSERT(twins.model->stored_bytes() == twins.real->stored_bytes());
  return story;
}

// Empty if they agree. `seen` counts the interleavings in which each of its keys turned up.
std::string find_disagreement(Twins& twins, rc::detail::TestParams parameters,
                              std::map<std::string, int>& seen) {
  const auto property = [&] {
    std::vector<Move> moves = *interleavings();
    add_ending(moves);
    const std::string story = compare(moves, twins);
    for (auto& [outcome, count] : seen)
      count += static_cast<int>(story.find(outcome) != std::string::npos);
  };
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, quiet);
  if (result.is<rc::detail::SuccessResult>()) return "";
  if (result.is<rc::detail::FailureResult>())
    return result.get<rc::detail::FailureResult>().description;
  return "RapidCheck gave up";
}

constexpr int kQuickShare = 300;

rc::detail::TestParams share_of(int interleavings, int seed) {
  rc::detail::TestParams parameters;
  parameters.seed = static_cast<std::uint64_t>(seed);
  parameters.maxSuccess = interleavings;
  return parameters;
}

TEST(Differential, InterleavingsAgree) {
  Twins twins(kInterleavingSchema);
  std::map<std::string, int> seen;
  for (const char* outcome :
       {"waits", "23505", "23514", "21000", "25001", "25P02", "25P03", "3B001", "40P01", "57014",
        "concurrent update", "concurrent delete", "lock timeout", "could not obtain lock"}) {
    seen[outcome] = 0;
  }
  const int count = number_from_environment("IDEMSIM_SQL_CASES", kQuickShare);
  const std::string disagreement = find_disagreement(
      twins, share_of(count, number_from_environment("IDEMSIM_SQL_SEED", 1)), seen);
  ASSERT_TRUE(disagreement.empty()) << disagreement;
  for (const auto& [outcome, times] : seen) {
    std::cout << outcome << ": in " << times << " of " << count << " interleavings\n";
    EXPECT_GT(times, 0) << outcome;
  }
}

// The model behind a decorator, in which a subclass plants a bug.
class Mutant : public Database {
 public:
  explicit Mutant(std::unique_ptr<Database> model) : model_(std::move(model)) {}

  const Statement& prepare(std::string_view text) override { return model_->prepare(text); }
  bool execute(SessionId session, const Statement& statement, std::span<const Value> parameters,
               WallTime now, Result& result) override {
    return model_->execute(session, statement, parameters, now, result);
  }
  void set_up(std::string_view script, std::span<const Value> parameters) override {
    model_->set_up(script, parameters);
  }
  void reset() override { model_->reset(); }
  SessionId connect() override { return model_->connect(); }
  void disconnect(SessionId session, WallTime now) override { model_->disconnect(session, now); }
  std::optional<Completion> take_completion() override { return model_->take_completion(); }
  std::optional<WallTime> next_deadline() override { return model_->next_deadline(); }
  void advance(WallTime now) override { model_->advance(now); }
  std::vector<StateEntry> dump() override { return model_->dump(); }
  std::size_t stored_bytes() override { return model_->stored_bytes(); }

 private:
  std::unique_ptr<Database> model_;
};

struct InsertDoesNotBlock final : Mutant {
  using Mutant::Mutant;

  bool execute(SessionId session, const Statement& statement, std::span<const Value> parameters,
               WallTime now, Result& result) override {
    if (Mutant::execute(session, statement, parameters, now, result)) return true;
    result = {
        .rows = 1, .command = Command::kInsert, .state = TransactionState::kOpen, .changed = true};
    return statement.text.starts_with("INSERT");
  }
};

struct SnapshotDoesNotLast final : Mutant {
  using Mutant::Mutant;

  const Statement& prepare(std::string_view text) override {
    return Mutant::prepare(text == "BEGIN ISOLATION LEVEL REPEATABLE READ" ? "BEGIN" : text);
  }
};

template <class Bug>
std::string quick_share_with() {
  Twins twins(kInterleavingSchema);
  twins.model = std::make_unique<Bug>(std::move(twins.model));
  rc::detail::TestParams parameters = share_of(kQuickShare, 1);
  parameters.disableShrinking = true;
  std::map<std::string, int> seen;
  return find_disagreement(twins, parameters, seen);
}

TEST(Differential, CatchesAnInsertThatDoesNotBlock) {
  EXPECT_THAT(quick_share_with<InsertDoesNotBlock>(),
              testing::ContainsRegex("postgres: .: INSERT.*->  waits"));
}

TEST(Differential, CatchesASnapshotThatDoesNotLast) {
  EXPECT_THAT(quick_share_with<SnapshotDoesNotLast>(), testing::HasSubstr("\nmodel: "));
}

}  // namespace
}  // namespace idemsim::sql
