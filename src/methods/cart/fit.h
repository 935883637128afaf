#pragma once

#include <cstdint>
#include <vector>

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

// `fold_of_row` counts from 0, and is empty if n_folds is 0.
Fit fit(const Problem& problem, Span<const std::uint32_t> fold_of_row, std::size_t n_folds,
        const Execution& execution);

}  // namespace coppice::cart
