#pragma once

#include <cstddef>
#include <vector>

#include "data/sample.h"

namespace coppice {

// A view of how many rows each row of a table stands for. Counts are whole numbers, and are doubles
// because their sum may pass 2^32. A row's weight already includes its count, so counts are needed
// only where rows are counted: in limits on size, and in the sizes that are reported.
class Counts {
 public:
  // Every row stands for itself.
  Counts() = default;
  explicit Counts(const double* values) : values_(values) {}
  // An empty vector means that there are no counts.
  explicit Counts(const std::vector<double>& values)
      : values_(values.empty() ? nullptr : values.data()) {}

  double operator[](std::size_t row) const { return values_ == nullptr ? 1.0 : values_[row]; }
  bool are_unit() const { return values_ == nullptr; }
  const double* data() const { return values_; }

  // How many rows some samples, or row numbers, stand for.
  template <class Items>
  std::size_t total(const Items& items) const {
    if (are_unit()) return items.size();
    double sum = 0;
    for (const auto& item : items) sum += values_[row_of(item)];
    return static_cast<std::size_t>(sum);
  }

 private:
  const double* values_ = nullptr;
};

}  // namespace coppice
