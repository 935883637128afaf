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

// Sets how `rules` divide a factor's levels in a tree for these class labels. With two classes,
// ordering the levels finds the best subset. With more it may not, so every subset is tried where
// there are few, and the ordering is improved on where there are many.
void choose_subset_search(Span<const std::uint32_t> labels, Counts counts, SplitRules& rules);

// Writes for each training row the position in `order`, from 1, of the node at which it ended.
void find_ends(const Problem& problem, const GrownTree& grown, Span<const NodeId> order,
               Span<int> ends);

}  // namespace coppice::cart
