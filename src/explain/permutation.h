#pragma once

#include <vector>

#include "ensemble/ensemble.h"
#include "ensemble/sampling.h"

namespace coppice::ensemble {

// What the predictions for the training rows are compared with.
struct Observed {
  Span<const double> values;  // numbers, or classes from 0
  Weights weights;
  std::size_t n_classes;  // 0 for numbers
};

// Matrices with a row for each variable, and a column for all rows and then for each class. A
// column is NaN if no tree had an out-of-bag row for it.
struct PermutationImportance {
  std::vector<double> means;
  std::vector<double> standard_errors;
};

// Breiman's importance: by how much each tree's squared error or Brier score on its out-of-bag rows
// rises when one variable is shuffled among them, averaged over the trees. It suits any ensemble of
// plain nodes whose trees were grown on the bags that `plan` and `seeds` draw. TreePredictor says
// what one tree predicts on its own.
PermutationImportance permutation_importance(const Ensemble& ensemble, const Table& table,
                                             const Observed& observed, const SamplingPlan& plan,
                                             Span<const TreeSeed> seeds,
                                             const Execution& execution);

}  // namespace coppice::ensemble
