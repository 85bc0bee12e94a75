#include "idemsim/live/process/keeper.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace idemsim::live {
namespace {

void close_all_but(std::vector<int> kept) {
  std::ranges::sort(kept);
  int next = 0;
  for (const int file : kept) {
    while (next < file) close(next++);
    next = file + 1;
  }
  closefrom(next);
}

}  // namespace

Keeper::Keeper(std::vector<int> kept, const std::function<void(int)>& work) {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  lifeline_ = Descriptor(ends[0]);
  const Descriptor keepers_end(ends[1]);
  kept.push_back(keepers_end.get());

  // Blocked across the fork, or a Ctrl-C could reach the keeper before it has left the session.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  id_ = fork();
  if (id_ != 0) {
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    checked(id_, "fork");
    return;
  }

  setsid();
  prctl(PR_SET_NAME, "keeper");  // So that killing idemsim by name spares it.
  try {
    close_all_but(std::move(kept));
    work(keepers_end.get());
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

Keeper::~Keeper() {
  shutdown(lifeline_.get(), SHUT_WR);
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

}  // namespace idemsim::live
