// Waits for an hour in the way that its argument names, then prints the seconds that have passed.
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <functional>
#include <future>
#include <map>
#include <string>

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

namespace {

constexpr int kSeconds = 3600;
constexpr std::chrono::seconds kHour{kSeconds};

timespec in_an_hour(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  time.tv_sec += kSeconds;
  return time;
}

bool condition_times_out(clockid_t clock) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, clock);
  pthread_cond_t condition;
  pthread_cond_init(&condition, &attributes);
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  const timespec end = in_an_hour(clock);
  return pthread_cond_timedwait(&condition, &mutex, &end) == ETIMEDOUT;
}

bool semaphore_times_out() {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const timespec end = in_an_hour(CLOCK_REALTIME);
  return sem_timedwait(&semaphore, &end) == -1 && errno == ETIMEDOUT;
}

bool epoll_times_out() {
  epoll_event event{};
  return epoll_wait(epoll_create1(0), &event, 1, kSeconds * 1000) == 0;
}

bool select_times_out() {
  timeval left{.tv_sec = kSeconds};
  return select(0, nullptr, nullptr, nullptr, &left) == 0 && left.tv_sec == 0;
}

bool future_times_out() {
  std::promise<void> promise;
  return promise.get_future().wait_for(kHour) == std::future_status::timeout;
}

bool alarm_rings(const sigset_t& blocked) {
  const itimerval timer{.it_value = {.tv_sec = kSeconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  return sigwaitinfo(&blocked, nullptr) == SIGALRM;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  // As worker threads do.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);

  const std::map<std::string, std::function<bool()>> waits{
      {"sleep", [] { return sleep(kSeconds) == 0; }},
      {"poll", [] { return poll(nullptr, 0, kSeconds * 1000) == 0; }},
      {"epoll", epoll_times_out},
      {"select", select_times_out},
      {"monotonic_condition", [] { return condition_times_out(CLOCK_MONOTONIC); }},
      {"wall_condition", [] { return condition_times_out(CLOCK_REALTIME); }},
      {"semaphore", semaphore_times_out},
      {"futex", future_times_out},
      {"alarm", [&] { return alarm_rings(all); }},
  };
  const auto start = std::chrono::steady_clock::now();
  if (!waits.at(arguments[1])()) return 1;
  std::printf("%ld", (std::chrono::steady_clock::now() - start) / std::chrono::seconds{1});
}
