#include "idemsim/harness/counterexample.hpp"
#include "idemsim/harness/merge.hpp"
#include "idemsim/scenarios/document.hpp"
#include "idemsim/scenarios/files.hpp"
#include "support.hpp"

namespace idemsim {
namespace {

Json read_toml(std::string_view toml) { return write_scenario(parse_scenario(toml, "s.toml")); }

std::string why_refused(std::string_view toml) {
  return refusal_of([&] { Experiment(parse_scenario(toml, "s.toml"), strategy("lock-cache")); });
}

}  // namespace

TEST(ScenarioFiles, AsPeopleSaveAndTypeThemMeanTheSame) {
  const Json clean = read_toml(
      "name = \"支付\"\n[callers]\nkind = \"double-click\"\nbackoff_max = "
      "\"1m30s\"\n[faults]\nread-only = { rate = \"2%\" }\n");
  EXPECT_EQ(
      read_toml("\xef\xbb\xbfName = '支付'\r\n\r\n[Callers]\r\nKIND = "
                "\"Double_Click\"\r\nbackoff-max = \"90 s\"\r\n[faults.READ_ONLY]\r\nrate = 0.02"),
      clean);
  EXPECT_EQ(read_toml("name = \"支付\"\ncallers = { kind = \"double-click\", backoff_max = "
                      "\"1.5m\" }\nfaults.read-only = \"2 %\""),
            clean);
}

TEST(ScenarioFiles, WithNoFaultsTableHaveEveryFaultOn) {
  EXPECT_EQ(parse_scenario("strategy = \"none\"", "s.toml").faults.enabled().size(),
            kFaultKindCount);
  EXPECT_EQ(parse_scenario("faults = [\"drop\"]", "s.toml").faults.enabled(),
            FaultKinds{FaultKind::kDrop});
}

TEST(ScenarioFiles, AMistakeGetsItsPlaceItsCauseAndTheNearestName) {
  EXPECT_THAT(why_refused("\n[callers]\ntimout = \"1s\""),
              HasSubstr("s.toml:3: callers.timout: unknown key 'timout'; did you mean 'timeout'?"));
  EXPECT_THAT(why_refused("[callers]\ntimeout = 30"),
              HasSubstr("s.toml:2: callers.timeout: '30' is not a duration: it needs a unit"));
  EXPECT_THAT(why_refused("[strategy]\nlease = 30"),
              HasSubstr("s.toml:2: strategy.lease: '30' is not a duration"));
  EXPECT_THAT(why_refused("[strategy]\nleese = \"1s\""),
              testing::AllOf(HasSubstr("s.toml:2"), HasSubstr("did you mean 'lease'")));
  EXPECT_THAT(why_refused("[workload]\neffect = \"gatway\""),
              testing::AllOf(HasSubstr("s.toml:2"), HasSubstr("did you mean 'gateway'")));
  EXPECT_THAT(why_refused("[faults]\npuase = {}"), HasSubstr("did you mean 'pause'"));
  EXPECT_THAT(why_refused("[faults]\ndrop = 1"), HasSubstr("1% or 100%"));
  EXPECT_THAT(why_refused("servers = 3"), HasSubstr("did you mean 'cluster.servers'"));
  EXPECT_THAT(why_refused("[callers]\ntimeout = 30s"), HasSubstr("s.toml:2: not valid TOML"));
  EXPECT_THAT(why_refused("[callers]\ncount = 1\nCount = 2"), HasSubstr("given twice"));
  EXPECT_THAT(why_refused("[cluster]\ndatabase = \"mysql\""), HasSubstr("'mysql' is not modelled"));
  EXPECT_THAT(why_refused("version = 2"), HasSubstr("version 1, not 2"));
}

TEST(ScenarioFiles, PastALimitAreRefused) {
  EXPECT_THAT(why_refused("workload.operations = 99999999999"), HasSubstr("from 1 to 200,000"));
  EXPECT_THAT(why_refused("cluster.servers = 0"), HasSubstr("from 1 to 1,000"));
  EXPECT_THAT(why_refused("a = " + std::string(100, '[') + std::string(100, ']')),
              HasSubstr("nested deeper"));
  std::string dotted = "a";
  for (int i = 0; i < 100'000; ++i) dotted += ".a";
  EXPECT_THAT(why_refused(dotted + " = 1"), HasSubstr("limit"));
  EXPECT_THAT(refusal_of([] { scenario("/dev/zero"); }), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusal_of([] { parse_counterexample(std::string(100'000, '['), "c.json"); }),
              HasSubstr("nested deeper"));
}

TEST(ScenarioFiles, SurviveBeingSavedInACounterexample) {
  std::vector<std::string> names{IDEMSIM_SOURCE_DIR "/examples/scenarios/shared-balance.toml"};
  for (const BuiltinScenario& builtin : builtin_scenarios()) names.push_back(builtin.name);
  for (const std::string& name : names) {
    const Json saved = write_scenario(scenario(name));
    EXPECT_EQ(write_scenario(read_scenario({.root = saved})), saved) << name;
  }
}

TEST(OwnEffects, AMistakeInTheirSqlIsBadInputAndNoVerdict) {
  Scenario world = scenario("payment").set("workload.effect", "custom");
  world.effect_definition = {.schema = "CREATE TABLE t (id text)",
                             .steps = {{.name = "write", .sql = "INSERT INTO t VALUES (‘a’)"}}};
  EXPECT_THAT(refusal_of([&] { check_runs(world, strategy("dedupe-replay"), 10); }),
              HasSubstr("‘a’"));
}

TEST(Set, TakesAHeadersPlaceholderAsText) {
  const Scenario world = scenario("payment").set("service.headers.X-Key", "{key}");
  EXPECT_THAT(world.service.headers, Contains(testing::Pair("X-Key", "{key}")));
  EXPECT_EQ(scenario("payment").set("service.headers.X-Key", "\"{key}\"").service.headers,
            world.service.headers);
}

// These files were written by a released version. They are never regenerated.
TEST(ReleasedFiles, OfVersion1StillOpen) {
  const std::string folder = IDEMSIM_SOURCE_DIR "/tests/harness/released/1/";
  EXPECT_THAT(
      violated(check_runs(scenario(folder + "scenario.toml"), strategy("dedupe-replay"), 50)),
      ElementsAre("balance-adds-up"));
  const Counterexample saved = load_counterexample(folder + "counterexample.json");
  EXPECT_THAT(
      violated(replay(Experiment(saved.scenario, strategy(saved.scenario.strategy)), saved)),
      ElementsAre("duplicate-effect"));
  EXPECT_THAT(violated(merge({folder + "shard.json"})), ElementsAre("duplicate-effect"));
}

TEST(Files, NamesCannotLeadOutOfTheFolder) {
  EXPECT_EQ(safe_file_name("支付-1"), "支付-1");
  EXPECT_THAT(safe_file_name("../../etc/passwd"), testing::StartsWith("______etc_passwd-"));
  EXPECT_NE(safe_file_name("a/b"), safe_file_name("a|b"));
}

}  // namespace idemsim
