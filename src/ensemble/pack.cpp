#include "ensemble/pack.h"

#include <algorithm>
#include <cfloat>
#include <utility>

namespace coppice::ensemble {
namespace {

// The number of nodes in the subtree of each node.
std::vector<std::uint32_t> subtree_sizes(const Tree& tree) {
  std::vector<std::uint32_t> sizes(tree.size(), 1);
  for (auto id = static_cast<NodeId>(tree.size()); id-- > 0;) {
    for (std::uint32_t i = 0; i < tree[id].n_children; ++i) {
      sizes[id] += sizes[tree[id].first_child + i];
    }
  }
  return sizes;
}

// A level that goes with the missing values gets its branch spelt out, so that it is listed.
Split unpack_split(const Ensemble& ensemble, const PackedNode& node, const Table& table) {
  const Column& x = table.columns[node.variable()];
  if (x.scale() == Scale::numeric) {
    const bool parts_only_missing = node.cut() == -HUGE_VAL;
    return {node.variable(), {node.cut()}, {parts_only_missing ? 1 : 0, 1}};
  }
  Split split{node.variable(), {}, std::vector<Branch>(x.n_levels())};
  for (std::uint32_t level = 1; level <= x.n_levels(); ++level) {
    split.branches[level - 1] = goes_right<false>(ensemble, node, level) ? 1 : 0;
  }
  return split;
}

}  // namespace

Ensemble GeneralTree::view(std::size_t width) const {
  Ensemble ensemble(width);
  ensemble.trees = {{parts.nodes, parts.leaf_values, parts.leaf_weights, {}, {}}};
  ensemble.nodes = parts.nodes;
  ensemble.general_nodes = general_nodes;
  return ensemble;
}

GeneralTree pack(Tree tree, const std::vector<NodeId>& preorder, Span<const double> weights,
                 bool spreads) {
  const std::vector<std::uint32_t> sizes = subtree_sizes(tree);
  if (preorder.size() != sizes[0] || preorder[0] != 0) throw Damaged();
  const auto weight_of = [&](std::size_t leaf) { return weights.empty() ? 0 : weights[leaf]; };
  GeneralTree packed;
  std::vector<PackedNode>& nodes = packed.parts.nodes;
  nodes.reserve(preorder.size() - 1);
  packed.general_nodes.resize(preorder.size() - 1);
  packed.parts.leaf_weights.resize(preorder.size());

  for (std::size_t leaf = 0; leaf < preorder.size(); ++leaf) {
    const auto rounded = static_cast<float>(std::clamp<double>(weight_of(leaf), -FLT_MAX, FLT_MAX));
    packed.parts.leaf_weights[leaf] = bit_cast<std::uint32_t>(rounded);
    Node& node = tree[preorder[leaf]];
    if (node.is_leaf()) continue;
    if (node.splits.empty()) throw Damaged();
    GeneralNode& record = packed.general_nodes[nodes.size()];
    std::uint32_t n_leaves_before = 1;
    double passed_on = 0;
    for (NodeId child = node.first_child; child < node.first_child + node.n_children; ++child) {
      if (preorder[leaf + n_leaves_before] != child) throw Damaged();
      const std::uint32_t flags = (sizes[child] == 1) * PackedNode::kLeftIsLeaf;
      nodes.push_back(
          {0, 0, PackedNode::kGeneral << PackedNode::kFlagBits | flags, n_leaves_before});
      nodes.back().set_operand(bit_cast<std::uint64_t>(weight_of(leaf + n_leaves_before)));
      passed_on += weight_of(leaf + n_leaves_before);
      n_leaves_before += sizes[child];
    }
    record = {std::move(node.splits), node.default_branch, node.n_children, weight_of(leaf),
              spreads && passed_on > 0 ? passed_on : 0};
  }
  return packed;
}

void pack_levels(Span<const std::uint32_t> levels, std::uint32_t n_levels, PackedNode& node,
                 std::vector<std::uint32_t>& lists) {
  if (n_levels <= PackedNode::kMostMaskLevels) {
    std::uint64_t mask = 0;
    for (const std::uint32_t level : levels) mask |= std::uint64_t{1} << level;
    node.set_operand(node.has(PackedNode::kMissingGoesRight) ? ~mask : mask);
    node.test |= PackedNode::kLevelMask;
    return;
  }
  // Bits are quicker to read, but a few levels out of very many would waste them.
  constexpr std::size_t kSpareWords = 4;
  const std::size_t start = lists.size();
  const std::size_t n_words = n_levels / 32 + 1;
  if (n_words <= levels.size() + kSpareWords) {
    lists.resize(start + n_words);
    for (const std::uint32_t level : levels) lists[start + level / 32] |= 1U << level % 32;
    node.test |= PackedNode::kLevelMask;
  } else {
    lists.insert(lists.end(), levels.begin(), levels.end());
  }
  node.test |= PackedNode::kLevelList;
  node.operand_low = start;
  node.operand_high = lists.size() - start;
}

Tree unpack(const Ensemble& ensemble, const std::vector<ListedNode>& nodes, const Table& table) {
  Tree tree(nodes.size());
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (nodes[id].at.is_leaf) continue;
    const InnerNode packed(ensemble, nodes[id].at, table.columns.size());
    Node& node = tree[id];
    node.first_child = nodes[id].first_child;
    node.n_children = nodes[id].n_children;
    if (const GeneralNode* const general = packed.general()) {
      node.splits = general->splits;
      node.default_branch = general->default_branch;
    } else {
      node.splits.push_back(unpack_split(ensemble, packed.plain(), table));
      node.default_branch = packed.plain().has(PackedNode::kMissingGoesRight) ? 1 : 0;
    }
  }
  return tree;
}

}  // namespace coppice::ensemble
