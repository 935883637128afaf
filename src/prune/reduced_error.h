#pragma once

#include "tree/summaries.h"
#include "tree/tree.h"

namespace coppice {

// Reduced-error pruning (Quinlan, 1987): from the bottom up, a subtree becomes a leaf unless it
// does better on the held-out samples, which are reordered. `grown` summarises the other samples.
void prune_by_held_out_error(Tree& tree, const Table& table, Span<Sample> held_out,
                             const NodeSummaries& grown, const Spreading& spreading,
                             Worker& worker);

}  // namespace coppice
