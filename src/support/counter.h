// Counts of how often the core took one path or another. No result depends on them. A test that
// forces a path reads them to confirm that the path really ran.
#pragma once

#include <atomic>
#include <cstdint>

namespace coppice {

// A running total since the package was loaded. Any thread may add to it.
using Counter = std::atomic<std::uint64_t>;

// Counts for one thread, and adds to the shared total only when it is destroyed, so that threads do
// not contend for the total in their inner loops.
class LocalCounter {
 public:
  explicit LocalCounter(Counter& total) : total_(total) {}
  LocalCounter(const LocalCounter&) = delete;
  LocalCounter& operator=(const LocalCounter&) = delete;
  ~LocalCounter() { total_ += count_; }

  void add_one() { ++count_; }

 private:
  Counter& total_;
  std::uint64_t count_ = 0;
};

}  // namespace coppice
