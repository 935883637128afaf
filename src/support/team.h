// Threads for a job made of thousands of short steps, each of which needs the last one's results.
// run_tasks() starts threads for every call, which takes longer than such a step.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace coppice {

// A step is divided into as many parts as the team has threads. The thread that made the team does
// part 0, and each helper waits for a part of its own, whose data thus stays in that helper's
// cache. No step waits for a helper to start: when cores are short, the first thread does the parts
// that nobody has taken.
class Team {
 public:
  // It has no more threads than the machine has cores.
  explicit Team(std::size_t n_threads);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  static std::size_t size_for(std::size_t n_threads);
  std::size_t size() const { return parts_.size(); }

  // Calls step(part) for each part, and returns when all are done. It rethrows any exception.
  template <class Step>
  void run(const Step& step) {
    if (size() == 1) return step(0);
    step_ = &step;
    call_ = [](const void* erased, std::size_t part) { (*static_cast<const Step*>(erased))(part); };
    run_parts();
  }

  // Calls task(index, part) for each index below `n_tasks`, in whichever part is free.
  template <class Task>
  void run_each(std::size_t n_tasks, const Task& task) {
    std::atomic<std::size_t> next{0};
    run([&](std::size_t part) {
      try {
        for (std::size_t i = next++; i < n_tasks; i = next++) task(i, part);
      } catch (...) {
        next = n_tasks;
        throw;
      }
    });
  }

 private:
  enum class State : std::uint8_t { done, waiting, taken, closed };
  // Each has a cache line to itself.
  struct alignas(64) Part {
    std::atomic<State> state{State::done};
    std::exception_ptr failure;
  };

  void run_parts();
  bool try_part(std::size_t part);
  void help(std::size_t part);
  void close();

  std::vector<Part> parts_;
  std::vector<std::thread> helpers_;
  const void* step_ = nullptr;
  void (*call_)(const void*, std::size_t) = nullptr;
};

}  // namespace coppice
