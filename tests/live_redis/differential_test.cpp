// Generated sequences go to the model and to a real Redis, and all that they show must agree.
// RC_PARAMS, as in "max_success=100000 seed=2", replaces the quick seeded share.
#include <cstdlib>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "idemsim/live/redis/live_store.hpp"
#include "idemsim/models/redis/commands.hpp"
#include "idemsim/sim/errors.hpp"
#include "live_redis/sample_scripts.hpp"
#include "live_redis/transcript.hpp"

namespace idemsim::redis {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

constexpr int kQuickSequences = 2000;

Driver::Factory real_redis(const std::vector<std::size_t>& kept_writes = {}) {
  return [=](Arena& arena) { return live::make_redis_store(arena, kept_writes); };
}

using Comparison = std::function<std::string(const std::vector<Step>&)>;

// Gives the shrunk story of a disagreement, or nothing.
std::string search(int sequences, bool failovers, const Comparison& compare) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    parameters.seed = 1;
    parameters.maxSuccess = sequences;
  }
  const auto draw = rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
  const auto property = [&] {
    const std::uint64_t theme = *draw;
    const auto draws = *rc::gen::container<std::vector<std::uint64_t>>(draw);
    const std::string story = compare(make_steps(theme, draws, failovers));
    if (!story.empty()) RC_FAIL(story);
  };
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  rc::detail::FailureResult failure;
  return result.match(failure) ? failure.description : "";
}

std::string search_against_real(const Driver::Factory& make) {
  Driver model(make);
  Driver real(real_redis());
  return search(kQuickSequences, false, [&](const std::vector<Step>& steps) {
    const Transcript expected = play(real, steps);
    const std::string story = disagreement(play(model, steps), expected);
    // Without its bookkeeping the model expires keys only when they are next used.
    return story.empty() ? disagreement(play(model, steps, {}), expected, false) : story;
  });
}

// The model, with a planted bug: a plain SET keeps the key's TTL.
class SetKeepsTtl final : public Store {
 public:
  explicit SetKeepsTtl(Arena& arena) : model_(make_model(arena)) {}

  Reply execute(Session& session, Arguments command, WallTime now, bool& wrote) override {
    if (command.size() == 3 && command[0] == "SET") {
      command = altered_.emplace_back(
          std::array<std::string_view, 4>{"SET", command[1], command[2], "KEEPTTL"});
    }
    return model_->execute(session, command, now, wrote);
  }
  void reset(Listener& listener, Options options) override { model_->reset(listener, options); }
  void close(Session& session) override { model_->close(session); }
  std::optional<WallTime> next_expiry() override { return model_->next_expiry(); }
  void expire(WallTime now) override { model_->expire(now); }
  void keep_writes(std::size_t count, WallTime now) override { model_->keep_writes(count, now); }
  void evict(std::string_view key) override { model_->evict(key); }
  void set_read_only(bool read_only) override { model_->set_read_only(read_only); }
  std::vector<StateEntry> dump(WallTime now) override { return model_->dump(now); }
  std::size_t stored_bytes(WallTime now) override { return model_->stored_bytes(now); }

 private:
  std::unique_ptr<Store> model_;
  std::deque<std::array<std::string_view, 4>> altered_;
};

TEST(RedisDifferential, TheModelAgreesWithARealRedis) {
  const std::string story = search_against_real(make_model);
  EXPECT_TRUE(story.empty()) << story;
}

TEST(RedisDifferential, FailoversAgreeWithRealStaleReplicas) {
  Driver model;
  std::size_t failovers = 0;
  const std::string story = search(12, true, [&](const std::vector<Step>& steps) {
    const Transcript simulated = play(model, steps);
    failovers += simulated.kept_writes.size();
    Driver real(real_redis(simulated.kept_writes));
    return disagreement(simulated, play(real, steps));
  });
  EXPECT_TRUE(story.empty()) << story;
  EXPECT_GE(failovers, 10);
}

TEST(RedisDifferential, EverySampleScriptAgrees) {
  Driver model;
  Driver real(real_redis());
  for (const std::string& script : sample_scripts()) {
    for (const char* name : {"1", "", "two words"}) {
      const std::vector<Step> steps(2, {{"EVAL", script, "1", "key", name, "100"}});
      const std::string story = disagreement(play(model, steps), play(real, steps));
      EXPECT_TRUE(story.empty()) << story;
    }
  }
}

TEST(RedisDifferential, CatchesAPlantedBug) {
  const std::string story =
      search_against_real([](Arena& arena) { return std::make_unique<SetKeepsTtl>(arena); });
  EXPECT_THAT(story, HasSubstr("`SET`"));
  EXPECT_THAT(story, HasSubstr("next expiry"));
}

TEST(RedisDifferential, CoversEveryCommandThatShouldAgree) {
  // These describe the server, close the connection, or are newer than Redis 7.0.
  const Words exempt = split_words(
      "info quit client|id client|setinfo client|no-touch command command|count command|docs "
      "command|info");
  Words forms;
  for (const std::string& form : command_forms()) forms.push_back(lower_case(form) + ' ');
  for (const Command* command : CommandTable::instance().all()) {
    if (std::ranges::count(exempt, command->name) > 0) continue;
    std::string name(command->name);
    std::ranges::replace(name, '|', ' ');
    EXPECT_THAT(forms, Contains(StartsWith(name + ' ')));
  }
}

TEST(RedisDifferential, EveryRealCommandIsModelledOrRefusedByName) {
  Driver model;
  Driver real(real_redis());
  const Reply descriptions = real.execute({"COMMAND"});
  EXPECT_GT(descriptions.items().size(), 200);
  const auto check = [&](const Reply& description) {
    std::string name = description.items()[0].text();
    std::ranges::replace(name, '|', ' ');
    model.reset();
    try {
      EXPECT_THAT(model(name), testing::Not(HasSubstr("ERR unknown")));
    } catch (const Unsupported& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr(upper_case(split_words(name)[0])));
    }
  };
  for (const Reply& description : descriptions.items()) {
    check(description);
    std::ranges::for_each(description.items().back().items(), check);
  }
}

TEST(LiveRedis, RefusesWhatItCannotStage) {
  Driver real(real_redis({0}));
  EXPECT_THROW(real("HELLO 3"), Unsupported);
  EXPECT_THROW(real("BLPOP list 0"), Unsupported);
  EXPECT_THROW(real.eval("redis.call('DELEX', 'k')"), Unsupported);
  real("SET k v");
  EXPECT_THROW(real.store->keep_writes(1, real.now), Unsupported);
  real("WATCH k");
  EXPECT_THROW(real.store->keep_writes(0, real.now), Unsupported);
  real("UNWATCH");
  real.store->keep_writes(0, real.now);
  EXPECT_EQ(real("GET k"), "(nil)");
}

}  // namespace
}  // namespace idemsim::redis
