#pragma once

#include <cstddef>
#include <vector>

#include "ensemble/ensemble.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// Explains the first `n_outputs` of base + scale * sum of leaves, which is the prediction before
// the link. Adds path-dependent SHAP values (Lundberg and others, 2020) to `values`, which has a
// matrix of rows by variables for each output. Returns the outputs when no variable is known.
std::vector<double> add_shap_values(const Ensemble& ensemble, std::size_t n_outputs,
                                    const Table& table, double* values, const Execution& execution);

}  // namespace coppice::ensemble
