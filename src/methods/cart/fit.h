#pragma once

#include <cstdint>
#include <vector>

#include "data/folds.h"
#include "methods/cart/grower.h"

namespace coppice::cart {

struct Fit {
  GrownTree grown;
  // By node id: the primary split, then its competitors. Surrogates are in the node's record.
  std::vector<std::vector<ScoredSplit>> primaries;
  std::vector<PruningStep> steps;
  // For each step, or none without cross-validation.
  std::vector<HeldOutError> errors;
};

// Grows the tree on all the rows, and cross-validates its sequence of pruned subtrees.
Fit fit(const Problem& problem, const Folds& folds, const Execution& execution);

}  // namespace coppice::cart
