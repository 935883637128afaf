// C4.5's pruning (Quinlan, 1993, chapter 4), which needs no rows but the training rows.
#pragma once

#include <cstddef>
#include <vector>

#include "tree/summaries.h"
#include "tree/tree.h"

namespace coppice {

struct ErrorBasedRules {
  // A leaf is charged the error rate under which so few errors have this probability.
  double confidence = 0.25;
  // The normal deviate whose upper tail is `confidence`.
  double deviate = 0.6744897501960817;
  // Whether a node may be replaced by the subtree of its heaviest child.
  bool raises = true;
  // With relative weights, the limit is that of a leaf's effective sample size.
  Cases cases;
};

// Makes a leaf of each subtree that gets no more training rows right than a leaf would.
void collapse_useless_subtrees(Tree& tree, const NodeSummaries& summaries);

// Reorders the samples. Returns the nodes into which a subtree was raised.
std::vector<NodeId> prune_by_estimated_error(Tree& tree, const Table& table, Span<Sample> samples,
                                             std::size_t n_classes, const ErrorBasedRules& rules,
                                             Worker& worker);

}  // namespace coppice
