// Boosting an alternating tree, a rule at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "data/folds.h"
#include "methods/adtree/model.h"
#include "split/splitter.h"
#include "support/tasks.h"

namespace coppice::adtree {

struct Problem {
  const Table& table;
  const RankedTable& ranks;
  const std::vector<Sample>& samples;  // label 1 is the class of positive scores
  ScanWay way;
};

Model fit(const Problem& problem, std::size_t n_iterations, const Execution& execution);

// The weight of the held-out rows that are misclassified after 0, ..., n_iterations iterations.
std::vector<double> cross_validate(const Problem& problem, const Folds& folds,
                                   std::size_t n_iterations, const Execution& execution);

}  // namespace coppice::adtree
