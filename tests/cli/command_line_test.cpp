// The built command, driven through a shell in a folder of its own, as a user would.
#include <cstdio>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Ran {
  int status;
  std::string output;  // Standard output and standard error.

  [[nodiscard]] json parsed() const { return json::parse(output); }
};

class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = (std::filesystem::temp_directory_path() / "idemsim-cli-XXXXXX").string();
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::create_symlink(IDEMSIM_COMMAND, folder_ + "/idemsim");
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] Ran run(const std::string& script) const {
    const std::string line = "cd '" + folder_ + "' && PATH=$PWD:$PATH && { " + script + "\n} 2>&1";
    std::FILE* pipe = popen(line.c_str(), "r");
    std::string output;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
    const int status = pclose(pipe);
    return {WEXITSTATUS(status), output};
  }

 private:
  std::string folder_;
};

TEST_F(CommandLine, TellsTheStoryOfADoubleCharge) {
  const Ran ran = run("idemsim check gc-pause --property duplicate-effect --runs 100");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.output, run("cat " IDEMSIM_SOURCE_DIR "/tests/cli/gc-pause.txt").output);
}

TEST_F(CommandLine, TheReplayLineThatItPrintsWorksWhateverTheNames) {
  const Ran ran = run(
      R"sh(idemsim check gc-pause --runs 100 --set "name=../a 'b' \$(touch x) 支付" --out 'o u t' | sed -n 's/^Replay: //p' | head -1 >line
                           sh line; echo "status $?"; ls)sh");
  EXPECT_THAT(ran.output, HasSubstr("VIOLATED  duplicate-effect"));
  EXPECT_THAT(ran.output, testing::EndsWith("status 1\nidemsim\nline\no u t\n"));
}

TEST_F(CommandLine, ExitStatusesFollowTheVerdict) {
  EXPECT_EQ(run("idemsim check payment --strategy dedupe-replay --runs 200").status, 0);
  EXPECT_EQ(run("idemsim check payment --strategy lock-cache --runs 200").status, 1);
  EXPECT_EQ(run("idemsim check payment --faults none --runs 20").status, 3);
}

TEST_F(CommandLine, JsonHasItsDocumentedFields) {
  const json checked = run("idemsim check gc-pause --runs 100 --json").parsed();
  EXPECT_EQ(checked["verdict"], "violated");
  EXPECT_EQ(checked["runs"], 100);
  const json& found = checked["violations"][0];
  EXPECT_EQ(found["faults"][0]["kind"], "pause");
  EXPECT_LE(found["runs_to_find"], 100);
  for (const std::string& source :
       {found["file"].get<std::string>(), "gc-pause --seed " + found["seed"].get<std::string>()}) {
    EXPECT_EQ(run("idemsim replay " + source + " --json").parsed()["violations"][0]["faults"],
              found["faults"])
        << source;
  }
  const json listed = run("idemsim list --json").parsed();
  EXPECT_EQ(listed["strategies"].size(), 22U);
  EXPECT_EQ(listed["faults"].size(), 14U);
}

TEST_F(CommandLine, TheReferenceWorkloadIsThatOfThePeers) {
  const json measured = run("idemsim measure reference --runs 3000 --json").parsed();
  EXPECT_NEAR(measured["messages"].get<double>() / 3000, 201, 1);
  const json sharper = run("idemsim measure reference --runs 3000 --json --set "
                           "faults.stall.rate=20% --set faults.drop.rate=15%")
                           .parsed();
  EXPECT_NEAR(sharper["messages"].get<double>() / 3000, 255, 3);
  EXPECT_NEAR(sharper["violating_runs"]["duplicate-effect"].get<double>() / 3000, 0.37, 0.03);
}

TEST_F(CommandLine, ShowGivesAStrategysSettingsAndAScenarioThatRuns) {
  EXPECT_THAT(run("idemsim show lock-cache").output,
              testing::AllOf(HasSubstr("1. SET the lock"), HasSubstr("lease = 30s")));
  EXPECT_EQ(run("idemsim show gc-pause >mine.toml && idemsim check mine.toml --runs 100").status,
            1);
}

TEST_F(CommandLine, BadInputGetsStatus2AndOneLineWithTheNearestName) {
  const std::pair<const char*, const char*> cases[] = {
      {"chek payment", "'check'"},
      {"check paymnet", "'payment'"},
      {"check payment --stratgy none", "'--strategy'"},
      {"check payment --strategy lock-cahce", "'lock-cache'"},
      {"check payment --effect gatway", "'gateway'"},
      {"check payment --faults drop,crsh", "'crash'"},
      {"check payment --property stuk", "'stuck'"},
      {"check payment --set strategy.lease=30", "needs a unit"},
      {"check payment --strategy none --set strategy.lease=5s", "unknown setting"},
      {"check payment --runs 0", "--runs"},
      {"check payment --seed -1", "not a seed"},
      {"check payment --shard 5/4", "--shard"},
      {"check missing.toml", "No such file"},
      {"replay payment", "--seed"},
      {"replay damaged.json", "damaged.json is damaged"},
      {"merge damaged.json", "damaged.json is damaged"}};
  ASSERT_EQ(run(R"(echo '{"format": "idemsim-' >damaged.json)").status, 0);
  for (const auto& [arguments, part] : cases) {
    const Ran ran = run(std::string("idemsim ") + arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.output, HasSubstr(part)) << arguments;
    EXPECT_EQ(ran.output.find('\n'), ran.output.size() - 1) << ran.output;
  }
}

TEST_F(CommandLine, ShardsUnderGnuParallelMergeToOneResult) {
  for (const std::string search : {"payment --runs 400", "gc-pause --exhaustive 1"}) {
    const Ran merged = run("parallel --will-cite 'idemsim check " + search +
                           " --shard {}/3 --json >shard-{}.json' ::: 1 2 3\n"
                           "idemsim merge shard-*.json --json");
    EXPECT_EQ(merged.status, 1);
    EXPECT_EQ(merged.output, run("idemsim check " + search + " --json").output);
  }
}

TEST_F(CommandLine, JunitKeepsUsersTextAsText) {
  const Ran ran = run(
      R"(idemsim check gc-pause --runs 100 --junit j.xml --set 'name=<a> & "b"' --set 'workload.key_prefix=]]></x>' >out
                         xmllint --xpath 'concat(//testsuite/@name, count(//failure), count(//testcase))' j.xml)");
  EXPECT_EQ(ran.output, "<a> & \"b\".lock-cache25\n");
}

TEST_F(CommandLine, ABudgetEndsTheSearchAndCutsAFixedOneShort) {
  EXPECT_EQ(run("idemsim check payment --strategy dedupe-replay --for 2s").status, 0);
  EXPECT_EQ(
      run("idemsim check payment --strategy dedupe-replay --for 200ms --runs 1000000000").status,
      3);
}

TEST_F(CommandLine, CtrlCPrintsWhatWasFoundAndATerminalShowsProgress) {
  const std::string endless =
      "timeout --foreground --preserve-status -s INT 3 idemsim check gc-pause --runs 1000000000 "
      "--strategy ";
  const Ran found = run("script -qec '" + endless + "lock-cache' /dev/null </dev/null");
  EXPECT_EQ(found.status, 1);
  EXPECT_THAT(found.output, testing::AllOf(HasSubstr("\r\x1b[K"), HasSubstr("VIOLATED"),
                                           HasSubstr("stopped before its end")));
  const Ran nothing = run(endless + "dedupe-replay");
  EXPECT_EQ(nothing.status, 3);
  EXPECT_THAT(nothing.output, testing::StartsWith("INCONCLUSIVE"));
}

TEST_F(CommandLine, AFullDiskOrAClosedPipeIsNeverStatus0AndSparesTheOldFile) {
  const std::string holding = "idemsim check payment --strategy dedupe-replay --runs 200";
  EXPECT_EQ(run(holding + " >/dev/full").status, 2);
  EXPECT_EQ(run(holding + " --junit /dev/full").status, 2);
  EXPECT_THAT(
      run("mkfifo p; (exec <p) & exec 3>p; wait; " + holding + " >&3; echo status $?").output,
      HasSubstr("status 2"));
  const Ran limited = run(R"(idemsim check gc-pause --runs 100 >/dev/null; cp -r idemsim-out before
                             (ulimit -f 1; idemsim check gc-pause --runs 100 --seed 500; echo status $?); diff -r before idemsim-out)");
  EXPECT_THAT(limited.output, HasSubstr("status 2"));
  EXPECT_EQ(limited.status, 0) << limited.output;
}

}  // namespace
