#include "ensemble/unpack.h"

#include "ensemble/walk.h"

namespace coppice::forest {
namespace {

// A level that goes with the missing values gets its branch spelt out, so that it is listed.
Split unpack_split(const Forest& forest, const PackedNode& node, const Table& table) {
  if (node.variable() >= table.columns.size()) throw Damaged();
  const Column& x = table.columns[node.variable()];
  if (x.scale() == Scale::numeric) {
    const bool parts_only_missing = node.cut() == -HUGE_VAL;
    return {node.variable(), {node.cut()}, {parts_only_missing ? 1 : 0, 1}};
  }
  Split split{node.variable(), {}, std::vector<Branch>(x.n_levels())};
  for (std::uint32_t level = 1; level <= x.n_levels(); ++level) {
    split.branches[level - 1] = goes_right<false>(forest, node, level) ? 1 : 0;
  }
  return split;
}

// Calls inner(id, node), which returns the id of its left child, or leaf(id), for each node.
template <class Inner, class Leaf>
void read_in_preorder(const PackedTree& tree, Inner inner, Leaf leaf) {
  struct Pending {
    NodeId id;
    bool is_leaf;
  };
  std::vector<Pending> pending{{0, tree.nodes.empty()}};
  std::size_t n_read = 0;
  while (!pending.empty()) {
    const Pending next = pending.back();
    pending.pop_back();
    if (next.is_leaf) {
      leaf(next.id);
      continue;
    }
    if (n_read == tree.nodes.size()) throw Damaged();
    const PackedNode& node = tree.nodes[n_read++];
    const NodeId left = inner(next.id, node);
    pending.push_back({left + 1, node.has(PackedNode::kRightIsLeaf)});
    pending.push_back({left, node.has(PackedNode::kLeftIsLeaf)});
  }
  if (n_read != tree.nodes.size()) throw Damaged();
}

}  // namespace

std::vector<std::uint32_t> leaf_places(const PackedTree& tree) {
  std::vector<std::uint32_t> places;
  std::uint32_t place = 0;
  read_in_preorder(
      tree, [&](NodeId /*id*/, const PackedNode& /*node*/) { return place++; },
      [&](NodeId /*id*/) { places.push_back(place++); });
  return places;
}

UnpackedTree unpack(const Forest& forest, std::size_t index, const Table& table) {
  const PackedTree& packed = forest.trees[index];
  const std::size_t n_outputs = forest.n_outputs();
  UnpackedTree result;
  Tree& tree = result.tree;

  tree.reserve(2 * packed.nodes.size() + 1);
  std::vector<NodeId> leaves;
  const auto add_split = [&](NodeId id, const PackedNode& node) {
    const NodeId left = tree.add_children(id, 2);
    tree[id].splits.push_back(unpack_split(forest, node, table));
    tree[id].default_branch = node.has(PackedNode::kMissingGoesRight) ? 1 : 0;
    return left;
  };
  read_in_preorder(packed, add_split, [&](NodeId id) { leaves.push_back(id); });

  result.weights.resize(tree.size());
  result.outputs.resize(tree.size() * n_outputs);
  for (std::uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
    const NodeId id = leaves[leaf];
    result.weights[id] = bit_cast<float>(packed.leaf_weights[leaf]);
    double* const outputs = &result.outputs[id * n_outputs];
    if (forest.n_classes == 0) {
      outputs[0] = packed.leaf_values[leaf];
    } else {
      for_each_class(packed, leaf, n_outputs,
                     [&](std::size_t k, double share) { outputs[k] = share; });
    }
  }
  for (auto id = static_cast<NodeId>(tree.size()); id-- > 0;) {
    if (tree[id].is_leaf()) continue;
    const NodeId left = tree[id].first_child;
    result.weights[id] = result.weights[left] + result.weights[left + 1];
    const double right_share = result.weights[left + 1] / result.weights[id];
    const double* const low = &result.outputs[left * n_outputs];
    for (std::size_t k = 0; k < n_outputs; ++k) {
      result.outputs[id * n_outputs + k] = low[k] + right_share * (low[n_outputs + k] - low[k]);
    }
  }
  return result;
}

void add_impurity_gains(const UnpackedTree& unpacked, Span<double> gains) {
  const Tree& tree = unpacked.tree;
  const std::size_t n_outputs = unpacked.outputs.size() / tree.size();
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].is_leaf()) continue;
    const NodeId left = tree[id].first_child;
    const double* const low = &unpacked.outputs[left * n_outputs];
    double distance = 0;
    for (std::size_t k = 0; k < n_outputs; ++k) {
      distance += (low[n_outputs + k] - low[k]) * (low[n_outputs + k] - low[k]);
    }
    gains[tree[id].splits[0].variable] +=
        distance * unpacked.weights[left] * unpacked.weights[left + 1] / unpacked.weights[id];
  }
}

}  // namespace coppice::forest
