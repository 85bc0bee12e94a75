#include "idemsim/sim/parallel.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "idemsim/sim/block_pool.hpp"
#include "idemsim/sim/crash_note.hpp"

namespace idemsim {
namespace {

class OrderedWork {
 public:
  OrderedWork(std::uint64_t units, const std::function<Worker()>& make_worker)
      : units_(units), make_worker_(make_worker) {}

  void work() {
    const CrashNote crash_note;
    Worker worker;
    for (std::uint64_t unit = next_++; unit < units_ && !over_; unit = next_++) {
      try {
        if (!worker) worker = make_worker_();
        finish(unit, worker(unit, over_));
      } catch (...) {
        finish(unit,
               [error = std::current_exception()]() -> bool { std::rethrow_exception(error); });
        break;
      }
    }
    worker = nullptr;
    BlockPool::trim();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void finish(std::uint64_t unit, Commit commit) {
    const std::lock_guard lock(mutex_);
    finished_.emplace(unit, std::move(commit));
    while (!over_ && !finished_.empty() && finished_.begin()->first == committed_) {
      ++committed_;
      try {
        over_ = !finished_.extract(finished_.begin()).mapped()();
      } catch (...) {
        error_ = std::current_exception();
        over_ = true;
      }
    }
  }

  std::uint64_t units_;
  const std::function<Worker()>& make_worker_;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<bool> over_ = false;
  std::mutex mutex_;
  std::map<std::uint64_t, Commit> finished_;
  std::uint64_t committed_ = 0;
  std::exception_ptr error_;
};

}  // namespace

std::uint32_t jobs_or_all_cores(std::uint32_t jobs) {
  return jobs > 0 ? jobs : std::max(1U, std::thread::hardware_concurrency());
}

void run_in_order(std::uint64_t units, std::uint32_t jobs,
                  const std::function<Worker()>& make_worker) {
  OrderedWork work(units, make_worker);
  {
    std::vector<std::jthread> threads;
    const std::uint64_t count = std::min<std::uint64_t>(jobs_or_all_cores(jobs), units);
    for (std::uint64_t i = 1; i < count; ++i) threads.emplace_back([&work] { work.work(); });
    work.work();
  }
  work.rethrow();
}

}  // namespace idemsim
