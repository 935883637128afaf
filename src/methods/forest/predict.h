#pragma once

#include <cstdint>
#include <vector>

#include "ensemble/packed.h"
#include "methods/forest/grower.h"

namespace coppice::forest {

// Writes each row's number, or a column of probabilities for each class, to `scores`.
void predict(const Forest& forest, const Table& table, double* scores, const Execution& execution);

// The same from only the trees that did not see each training row, with NaN if there are none, and
// the number of those trees in `n_votes`. Returns the error of the first 1, 2, ... trees: the
// weighted mean squared error or error rate, over the rows that have a vote by then.
std::vector<double> predict_out_of_bag(const Forest& forest, const Table& table,
                                       const Response& response, const OutOfBag& out_of_bag,
                                       double* scores, int* n_votes, const Execution& execution);

// What one tree predicts in a leaf: its number, or its likeliest class, the first among ties.
double leaf_prediction(const Forest& forest, const PackedTree& tree, std::uint32_t leaf);

}  // namespace coppice::forest
