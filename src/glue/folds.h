// What the glue of the methods in models/ shares.
#pragma once

#include <algorithm>
#include <vector>

#include "data/folds.h"
#include "data/sample.h"
#include "glue/glue.h"

namespace coppice::glue {

// Alternating and model trees set weights against counts of rows, so the weights must average one.
inline std::vector<Sample> with_unit_mean_weight(std::vector<Sample> samples) {
  constexpr double kLeastWeight = 1e-100;
  double total = 0;
  for (const Sample& sample : samples) total += sample.weight;
  for (Sample& sample : samples) {
    sample.weight = std::max(sample.weight * samples.size() / total, kLeastWeight);
  }
  return samples;
}

// From `n_folds`, and each row's place in `folds`.
inline Folds read_folds(SEXP control, std::size_t n_rows) {
  const std::size_t n_folds = count(control, "n_folds");
  return {n_folds, indices(control, "folds", n_folds, n_folds > 0 ? n_rows : 0)};
}

}  // namespace coppice::glue
