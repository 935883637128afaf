#pragma once

#include <vector>

#include "ensemble/packed.h"
#include "tree/tree.h"

namespace coppice::forest {

// One of a forest's trees in the common form, with what its training rows gave each node.
struct UnpackedTree {
  Tree tree;
  std::vector<double> weights;
  // For each node, its mean or the share of each class.
  std::vector<double> outputs;
};

UnpackedTree unpack(const Forest& forest, std::size_t tree, const Table& table);

// For each leaf from left to right, its place among all the tree's nodes in preorder.
std::vector<std::uint32_t> leaf_places(const PackedTree& tree);

// Adds to each variable the fall in squared error or Gini impurity at the splits on it.
void add_impurity_gains(const UnpackedTree& tree, Span<double> gains);

}  // namespace coppice::forest
