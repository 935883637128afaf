#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "data/sparse.h"

namespace coppice {

using Row = std::uint32_t;
using Variable = std::uint32_t;

enum class Scale : std::uint8_t { numeric, ordered, nominal };

// A view of one predictor. Factors, ordered or not, hold the codes 1, ..., n_levels.
class Column {
 public:
  static constexpr int kMissingInteger = std::numeric_limits<int>::min();

  explicit Column(const double* reals) : reals_(reals) {}
  explicit Column(const SparseColumn* sparse) : sparse_(sparse) {}
  Column(const int* integers, Scale scale, std::uint32_t n_levels)
      : integers_(integers), scale_(scale), n_levels_(n_levels) {}

  // NaN where the value is missing.
  double operator[](std::size_t row) const {
    if (reals_ != nullptr) return reals_[row];
    if (integers_ == nullptr) return search_sparse(sparse_, row);
    const int value = integers_[row];
    return value == kMissingInteger ? std::numeric_limits<double>::quiet_NaN() : value;
  }

  // Starts to fetch a value that will be read soon.
  void prefetch(std::size_t row) const {
    if (reals_ != nullptr) __builtin_prefetch(reals_ + row);
    if (integers_ != nullptr) __builtin_prefetch(integers_ + row);
  }

  // Null unless the column is held as integers, as every factor is.
  const int* integers() const { return integers_; }

  // Null unless the column is sparse. Each value then takes a search, so code that reads many of
  // them goes through this list instead.
  const SparseColumn* sparse() const { return sparse_; }

  Scale scale() const { return scale_; }
  bool is_nominal() const { return scale_ == Scale::nominal; }
  std::uint32_t n_levels() const { return n_levels_; }

 private:
  // The attributes keep this rare case from slowing the loops over dense columns.
  [[gnu::noinline, gnu::cold, gnu::pure]] static double search_sparse(const SparseColumn* sparse,
                                                                      std::size_t row) {
    return (*sparse)[row];
  }

  const double* reals_ = nullptr;
  const int* integers_ = nullptr;
  const SparseColumn* sparse_ = nullptr;
  Scale scale_ = Scale::numeric;
  std::uint32_t n_levels_ = 0;
};

struct Table {
  std::size_t n_rows = 0;
  std::vector<Column> columns;
  // For a sparse matrix, what all of the columns point to. Otherwise it is null.
  std::shared_ptr<const SparseColumns> sparse{};
};

// A view of case weights, which are all one when the user gave none.
class Weights {
 public:
  explicit Weights(const double* values = nullptr) : values_(values) {}
  double operator[](std::size_t row) const { return values_ == nullptr ? 1.0 : values_[row]; }
  bool are_unit() const { return values_ == nullptr; }
  const double* data() const { return values_; }

 private:
  const double* values_;
};

// The rows that take part in a fit, in order.
inline std::vector<Row> rows_with_weight(std::size_t n_rows, Weights weights) {
  std::vector<Row> rows;
  for (Row row = 0; row < n_rows; ++row) {
    if (weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace coppice
