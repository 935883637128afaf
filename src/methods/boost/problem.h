// What boosting is given.
#pragma once

#include <cstddef>
#include <vector>

#include "data/counts.h"
#include "data/sparse.h"
#include "data/table.h"

namespace coppice::boost {

// The table's columns are the first variables, and any sparse ones follow.
struct Predictors {
  Table table;
  SparseColumns sparse;

  std::size_t size() const { return table.columns.size() + sparse.size(); }
};

struct Response {
  std::size_t n_rows = 0;
  const double* values = nullptr;   // numbers, or classes from 0
  const double* offsets = nullptr;  // null if there are none
  Weights weights;                  // relative, and above zero
  // How many rows each stands for. It is 0 for a row that only serves to judge the model.
  Counts counts;
  // For survival times, whose `values` say which are events. Otherwise it is null.
  const double* times = nullptr;

  double offset(std::size_t row) const { return offsets == nullptr ? 0 : offsets[row]; }
  double case_weight(std::size_t row) const { return weights[row] * counts[row]; }
};

// How one sequence of trees is grown.
struct Settings {
  double learning_rate;
  std::size_t max_leaves, max_depth;
  double min_bucket;
  std::size_t mtry;
  double subsample;
  double l2;
  bool has_random_cuts;
  // For each variable, 1 or -1 if the prediction may only rise or only fall with it, and else 0.
  std::vector<int> monotone;
};

}  // namespace coppice::boost
