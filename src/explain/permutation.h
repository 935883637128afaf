#pragma once

#include <vector>

#include "ensemble/packed.h"
#include "methods/forest/grower.h"

namespace coppice::forest {

// Matrices with a row for each variable, and a column for all rows and then for each class. A
// column is NaN if no tree had an out-of-bag row for it.
struct PermutationImportance {
  std::vector<double> means;
  std::vector<double> standard_errors;
};

// Breiman's importance: by how much each tree's error on its out-of-bag rows rises when one
// variable is shuffled among them, averaged over the trees.
PermutationImportance permutation_importance(const Forest& forest, const Table& table,
                                             const Response& response, const SamplingPlan& plan,
                                             Span<const TreeSeed> seeds,
                                             const Execution& execution);

}  // namespace coppice::forest
