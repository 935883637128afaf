#include "support/tasks.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace coppice {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kWatchInterval{100};
constexpr double kLeastWorkForThreads = 5e4;

struct Stopped : std::exception {};

class Job {
 public:
  Job(const Execution& execution, std::size_t n_tasks, const Task& task)
      : execution_(execution), n_tasks_(n_tasks), task_(task) {}

  void run() {
    std::vector<std::thread> helpers;
    guard([&] {
      for (std::size_t i = 1; i < std::min(execution_.threads, n_tasks_); ++i) {
        helpers.emplace_back([this, i] { help(i); });
      }
      work(0);
      wait_for(helpers.size());
    });
    for (std::thread& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <class Action>
  void guard(Action action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      stopped_ = true;
    }
  }

  void check(std::size_t worker) {
    if (stopped_) throw Stopped();
    if (worker == 0 && execution_.watch && Clock::now() >= next_watch_) {
      execution_.watch(n_done_, n_tasks_);
      next_watch_ = Clock::now() + kWatchInterval;
    }
  }

  void work(std::size_t index) {
    Worker worker(index, [this, index] { check(index); });
    for (std::size_t i = next_task_++; i < n_tasks_; i = next_task_++) {
      task_(i, worker);
      ++n_done_;
      check(index);
    }
  }

  void help(std::size_t index) {
    guard([&] { work(index); });
    const std::lock_guard<std::mutex> lock(mutex_);
    ++n_helpers_finished_;
    helper_finished_.notify_one();
  }

  void wait_for(std::size_t n_helpers) {
    const auto all_finished = [&] { return n_helpers_finished_ == n_helpers; };
    std::unique_lock<std::mutex> lock(mutex_);
    while (!helper_finished_.wait_for(lock, kWatchInterval, all_finished)) {
      lock.unlock();
      check(0);
      lock.lock();
    }
  }

  const Execution& execution_;
  const std::size_t n_tasks_;
  const Task& task_;
  std::atomic<std::size_t> next_task_{0};
  std::atomic<std::size_t> n_done_{0};
  std::atomic<bool> stopped_{false};
  Clock::time_point next_watch_ = Clock::now() + kWatchInterval;
  std::mutex mutex_;
  std::condition_variable helper_finished_;
  std::size_t n_helpers_finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Execution Execution::sized_for(double work) const {
  return {work < kLeastWorkForThreads ? 1 : threads, watch};
}

Execution Execution::reporting(const std::atomic<std::size_t>& n_done, std::size_t n_steps) const {
  return {threads, [inner = watch, &n_done, n_steps](std::size_t, std::size_t) {
            if (inner) inner(n_done, n_steps);
          }};
}

void run_tasks(const Execution& execution, std::size_t n_tasks, const Task& task) {
  Job(execution, n_tasks, task).run();
}

void run_blocks(const Execution& execution, std::size_t n_rows, std::size_t block_size,
                const std::function<void(std::size_t, std::size_t, Worker&)>& task) {
  const std::size_t n_blocks = (n_rows + block_size - 1) / block_size;
  run_tasks(execution, n_blocks, [&](std::size_t block, Worker& worker) {
    task(block * block_size, std::min(n_rows, (block + 1) * block_size), worker);
  });
}

}  // namespace coppice
