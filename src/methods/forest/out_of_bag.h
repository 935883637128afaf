#pragma once

#include <vector>

#include "ensemble/ensemble.h"
#include "methods/forest/grower.h"

namespace coppice::forest {

// Predicts each training row from the mean of only the trees that did not see it. Writes a column
// of `scores` for each output, with NaN for a row that every tree saw, and the number of trees that
// voted for each row to `n_votes`. Returns the error of the first 1, 2, ... trees: the weighted
// mean squared error or error rate, over the rows that have a vote by then.
std::vector<double> predict_out_of_bag(const ensemble::Ensemble& forest, const Table& table,
                                       const Response& response,
                                       const ensemble::OutOfBag& out_of_bag, double* scores,
                                       int* n_votes, const Execution& execution);

}  // namespace coppice::forest
