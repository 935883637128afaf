// Partial dependence: the predictions for rows in which some variables are set to a grid's points.
#pragma once

#include <vector>

#include "ensemble/box_walk.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// For each output and point, the weighted mean of base + scale * sum of leaves. This is the
// mean prediction only if the link is the identity. For other links, average the individual curves.
std::vector<double> mean_dependence(const Ensemble& ensemble, const Table& table, Weights weights,
                                    const Grid& grid, const Execution& execution);

// Fills `curves`, which starts as zeros, with the prediction for each row, output and point.
void individual_dependence(const Ensemble& ensemble, const Table& table, const Grid& grid,
                           double* curves, const Execution& execution);

}  // namespace coppice::ensemble
