// What the glue of alternating trees and of model trees shares.
#pragma once

#include <vector>

#include "data/sample.h"
#include "glue.h"
#include "models/leaf_folds.h"

namespace coppice::glue {

// The rows of positive weight, from what leaf_problem() makes in R.
inline std::vector<Sample> read_weighted_rows(SEXP problem, std::size_t n_rows) {
  const Weights weights = read_weights(problem, n_rows);
  const std::size_t n_classes = count(problem, "n_classes");
  const std::vector<std::uint32_t> labels =
      n_classes > 0 ? indices(problem, "y", n_classes, n_rows) : std::vector<std::uint32_t>(n_rows);
  const double* const values = n_classes > 0 ? nullptr : reals(problem, "y", n_rows).data();
  std::vector<Sample> samples;
  samples.reserve(n_rows);
  for (Row row = 0; row < n_rows; ++row) {
    if (!(weights[row] > 0)) continue;
    samples.push_back(
        {row, labels[row], weights[row], values != nullptr ? values[row] : labels[row]});
  }
  require(!samples.empty(), "weights");
  return samples;
}

inline Folds read_folds(SEXP control, std::size_t n_rows) {
  const std::size_t n_folds = count(control, "n_folds");
  return {n_folds, indices(control, "folds", n_folds, n_folds > 0 ? n_rows : 0)};
}

}  // namespace coppice::glue
