#pragma once

#include <cstddef>
#include <vector>

#include "ensemble/ensemble.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// For each variable, the fall in squared error or Gini impurity at the primary splits on it, summed
// over the trees and multiplied by the ensemble's scale.
std::vector<double> impurity_importance(const Ensemble& ensemble, std::size_t n_variables,
                                        const Execution& execution);

}  // namespace coppice::ensemble
