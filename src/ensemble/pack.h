// Converts between the form in which a single tree is grown and the form in which it predicts.
#pragma once

#include <cstddef>
#include <vector>

#include "ensemble/node.h"
#include "tree/tree.h"

namespace coppice::ensemble {

// A packed tree that owns its parts, and its side table.
struct GeneralTree {
  GrownTree parts;
  std::vector<GeneralNode> general_nodes;

  // An ensemble of this one tree, with no base, scale or link. It lasts as long as the tree.
  Ensemble view(std::size_t width) const;
};

// Makes every inner node a general one. Each node then has exactly one leaf, and leaf i belongs to
// the node preorder[i]. `weights` has the nodes' training weights in that order, or is empty if
// rows are only to be routed. With `spreads`, a row that a node cannot place goes down every
// branch. The caller fills in `leaf_values`.
GeneralTree pack(Tree tree, const std::vector<NodeId>& preorder, Span<const double> weights,
                 bool spreads);

// Makes a plain node split a factor. `levels` are those that do not go where the node sends missing
// values, in ascending order. If they do not fit in the node, they are added to the tree's `lists`.
void pack_levels(Span<const std::uint32_t> levels, std::uint32_t n_levels, PackedNode& node,
                 std::vector<std::uint32_t>& lists);

// The tree whose nodes list_nodes() has listed, with the same numbers for them. `table` tells
// the kinds of the columns, and needs no rows.
Tree unpack(const Ensemble& ensemble, const std::vector<ListedNode>& nodes, const Table& table);

}  // namespace coppice::ensemble
