#pragma once

#include <vector>

#include "ensemble/ensemble.h"
#include "methods/forest/problem.h"

namespace coppice::forest {

// Where predict_out_of_bag() writes.
struct OutOfBagResults {
  // For each of some ascending numbers of trees, of which the last is all of them: a matrix with
  // the prediction of each row by those of the first trees that did not see it, or NaN.
  Span<const int> stages;
  double* scores;
  int* n_votes;  // how many trees did not see each row
};

// For numbers and classes, returns the error of the first 1, 2, ... trees: the weighted mean
// squared error or error rate, over the rows that have a vote by then. For other outcomes that is
// empty.
std::vector<double> predict_out_of_bag(const ensemble::Ensemble& forest, const Table& table,
                                       const Response& response,
                                       const ensemble::OutOfBag& out_of_bag,
                                       const OutOfBagResults& results, const Execution& execution);

}  // namespace coppice::forest
