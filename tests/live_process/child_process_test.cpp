#include "idemsim/live/process/child_process.hpp"

#include <thread>

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Three processes, one of them an orphan in a session of its own.
std::vector<pid_t> start_tree(std::optional<ChildProcess>& child, const TempFolder& folder) {
  child.emplace(
      Command{.arguments = {"sh", "-c", "(setsid sleep 600 &); sleep 600 & echo up; wait"}},
      folder);
  child->wait_until("start", 30s, [&] { return child->output() == "up\n"; });
  return child->processes();
}

bool is_gone(pid_t process) { return threads_of(process).empty(); }

TEST(ChildProcess, GivesItsStatusAndOutput) {
  const TempFolder folder;
  ChildProcess child({.arguments = {"sh", "-c", "echo $WORD; echo two >&2; exit 3"},
                      .environment = {{"WORD", "one"}}},
                     folder);
  EXPECT_THAT([&] { child.wait_until("start", 30s, [] { return false; }); },
              ThrowsMessage<InputError>(
                  "sh exited with status 3 and did not start. Its output:\none\ntwo\n"));
}

TEST(ChildProcess, NamesAMissingProgram) {
  const TempFolder folder;
  ChildProcess child({.arguments = {"/no/such/program"}}, folder);
  EXPECT_THAT([&] { child.wait_until("start", 30s, [] { return false; }); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("127"), HasSubstr("No such file"))));
}

TEST(ChildProcess, TakesItsTreeWithIt) {
  std::optional<TempFolder> folder(std::in_place);
  const auto path = folder->path();
  std::optional<ChildProcess> child;
  const auto tree = start_tree(child, *folder);
  ASSERT_EQ(tree.size(), 3);
  child.reset();
  EXPECT_THAT(tree, testing::Each(testing::Truly(is_gone)));
  folder.reset();
  EXPECT_FALSE(exists(path));
}

class WhenItsOwnerGets : public testing::TestWithParam<int> {};

TEST_P(WhenItsOwnerGets, NothingIsLeft) {
  struct {
    pid_t tree[3];
    char folder[512];
  } started{};
  int report[2];
  ASSERT_EQ(pipe(report), 0);
  const pid_t owner = fork();
  if (owner == 0) {
    setpgid(0, 0);
    std::signal(SIGINT, SIG_DFL);
    const TempFolder folder;
    std::optional<ChildProcess> child;
    std::copy_n(start_tree(child, folder).begin(), 3, started.tree);
    folder.path().string().copy(started.folder, sizeof started.folder - 1);
    if (write(report[1], &started, sizeof started) > 0) pause();
    _exit(1);
  }
  close(report[1]);
  ASSERT_EQ(read(report[0], &started, sizeof started), sizeof started);
  close(report[0]);
  ASSERT_TRUE(std::filesystem::exists(started.folder));

  kill(-owner, GetParam());  // The whole group, as a terminal does.
  waitpid(owner, nullptr, 0);
  for (int i = 0; i < 3000 && std::filesystem::exists(started.folder); ++i) {
    std::this_thread::sleep_for(10ms);
  }
  EXPECT_FALSE(std::filesystem::exists(started.folder));
  EXPECT_THAT(started.tree, testing::Each(testing::Truly(is_gone)));
}

INSTANTIATE_TEST_SUITE_P(Signals, WhenItsOwnerGets, testing::Values(SIGINT, SIGTERM, SIGKILL));

}  // namespace
}  // namespace idemsim::live
