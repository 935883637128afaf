#include "methods/boost/tree.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "ensemble/pack.h"

namespace coppice::boost {

using ensemble::PackedNode;

void make_monotone(Nodes& nodes, const std::vector<int>& monotone) {
  for (std::size_t id = nodes.size(); id-- > 0;) {
    if (nodes[id].is_leaf()) continue;
    const Node* const children = &nodes[nodes[id].left];
    nodes[id].value = (children[0].value + children[1].value) / 2;
  }
  // A constrained split's own value becomes the border between the values of its two sides.
  std::vector<std::pair<double, double>> limits(nodes.size(), {-HUGE_VAL, HUGE_VAL});
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    Node& node = nodes[id];
    node.value = std::clamp(node.value, limits[id].first, limits[id].second);
    if (node.is_leaf()) continue;
    limits[node.left] = limits[node.left + 1] = limits[id];
    const int direction = monotone[node.column->variable];
    if (direction == 0) continue;
    limits[node.left + (direction < 0)].second = node.value;
    limits[node.left + (direction > 0)].first = node.value;
  }
}

ensemble::GrownTree pack_tree(const Nodes& nodes) {
  std::vector<std::uint32_t> n_leaves(nodes.size(), 1);
  for (std::size_t id = nodes.size(); id-- > 0;) {
    if (!nodes[id].is_leaf())
      n_leaves[id] = n_leaves[nodes[id].left] + n_leaves[nodes[id].left + 1];
  }
  ensemble::GrownTree tree;
  tree.nodes.reserve(n_leaves[0] - 1);
  tree.leaf_values.reserve(n_leaves[0]);
  tree.leaf_weights.reserve(n_leaves[0]);
  std::vector<std::uint32_t> pending{0};
  while (!pending.empty()) {
    const Node& node = nodes[pending.back()];
    pending.pop_back();
    if (node.is_leaf()) {
      tree.leaf_values.push_back(node.value);
      const float weight = std::max(static_cast<float>(node.weight), FLT_MIN);
      tree.leaf_weights.push_back(bit_cast<std::uint32_t>(weight));
      continue;
    }
    const std::uint32_t flags = nodes[node.left].is_leaf() * PackedNode::kLeftIsLeaf |
                                nodes[node.left + 1].is_leaf() * PackedNode::kRightIsLeaf |
                                node.missing_goes_right * PackedNode::kMissingGoesRight;
    const BinnedColumn& column = *node.column;
    PackedNode packed{0, 0, column.variable << PackedNode::kFlagBits | flags, n_leaves[node.left]};
    if (column.is_nominal()) {
      ensemble::pack_levels(node.levels, column.n_declared_levels, packed, tree.level_lists);
    } else {
      packed.set_operand(bit_cast<std::uint64_t>(column.cuts[node.last_left]));
    }
    tree.nodes.push_back(packed);
    pending.insert(pending.end(), {node.left + 1, node.left});
  }
  return tree;
}

}  // namespace coppice::boost
