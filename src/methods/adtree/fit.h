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
  Counts counts;
  ScanWay way;
};

struct Fit {
  Model model;
  std::size_t n_iterations;
  // The share of the weight that is misclassified when held out, after 0, 1, 2, ... iterations. It
  // is empty if there are no folds.
  std::vector<double> errors;
};

// Boosts for `most_iterations` or, if there are folds, for as many as give the least held-out
// error.
Fit fit(const Problem& problem, const Folds& folds, std::size_t most_iterations,
        const Execution& execution);

}  // namespace coppice::adtree
