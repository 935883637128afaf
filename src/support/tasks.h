#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace coppice {

// How a job is run: on how many threads, and who watches it.
struct Execution {
  std::size_t threads = 1;
  // Called now and then, on the calling thread only, with the tasks done and the tasks in all.
  // It stops the job by throwing.
  std::function<void(std::size_t, std::size_t)> watch;

  // The same, but on one thread if `work` (in rows visited) would not repay starting others.
  Execution sized_for(double work) const;
  // The same, but its progress is `n_done` of `n_steps`, for jobs whose tasks are few and long.
  Execution reporting(const std::atomic<std::size_t>& n_done, std::size_t n_steps) const;
};

// The thread that a task runs on.
class Worker {
 public:
  Worker(std::size_t index, std::function<void()> check)
      : index_(index), check_(std::move(check)) {}

  // Below Execution::threads. Use it to find this thread's scratch, never to compute a result.
  std::size_t index() const { return index_; }

  // Long tasks report the rows that they visit. Throws once the job has been stopped.
  void checkpoint(std::size_t work) {
    unchecked_work_ += work;
    if (unchecked_work_ >= kWorkBetweenChecks) {
      unchecked_work_ = 0;
      check();
    }
  }
  void check() const { check_(); }

  // For jobs that a task starts in its turn. They stop when the task's own job does.
  Execution nested(std::size_t threads) const {
    return {threads, [this](std::size_t, std::size_t) { check(); }};
  }

 private:
  static constexpr std::size_t kWorkBetweenChecks = std::size_t{1} << 16;
  std::size_t index_;
  std::function<void()> check_;
  std::size_t unchecked_work_ = 0;
};

// A T for each thread, made by that thread when it first asks, and so in memory of its own.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(const Execution& execution) : all_(execution.threads) {}

  template <class... Arguments>
  T& of(const Worker& worker, const Arguments&... arguments) {
    std::unique_ptr<T>& own = all_[worker.index()];
    if (!own) own = std::make_unique<T>(arguments...);
    return *own;
  }

 private:
  std::vector<std::unique_ptr<T>> all_;
};

using Task = std::function<void(std::size_t, Worker&)>;

// Runs task(0), ..., task(n_tasks - 1), starting them in that order. No thread outlives the call,
// which rethrows the first exception of a task or of the watcher.
void run_tasks(const Execution& execution, std::size_t n_tasks, const Task& task);

// Cuts rows into blocks of a fixed size, and runs task(first row, end row, worker) on each.
void run_blocks(const Execution& execution, std::size_t n_rows, std::size_t block_size,
                const std::function<void(std::size_t, std::size_t, Worker&)>& task);

}  // namespace coppice
