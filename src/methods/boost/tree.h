// A boosted tree between its growth and its packing.
#pragma once

#include <cstdint>
#include <vector>

#include "ensemble/packed.h"
#include "methods/boost/bins.h"
#include "methods/boost/row_leaves.h"

namespace coppice::boost {

// The root is node 0, and a node's children come after it, side by side.
struct Node {
  std::uint32_t left = 0;  // 0 for a leaf
  LeafId leaf = 0;         // for a leaf, its number in RowLeaves
  double value = 0;
  double weight = 0;  // of its rows in the bag

  const BinnedColumn* column = nullptr;
  bool missing_goes_right = false;
  Bin last_left = 0;
  // For a factor, the levels that do not go where missing values do, in ascending order.
  std::vector<std::uint32_t> levels;

  bool is_leaf() const { return left == 0; }
};
using Nodes = std::vector<Node>;

// Moves the leaves' values as little as is easily done, until they keep the constraints in
// Settings::monotone. It is for values that were not chosen as the tree grew.
void make_monotone(Nodes& nodes, const std::vector<int>& monotone);

ensemble::GrownTree pack_tree(const Nodes& nodes);

}  // namespace coppice::boost
