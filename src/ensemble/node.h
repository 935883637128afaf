// Reads the nodes of packed trees, so that callers need not know how each kind is laid out.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ensemble/ensemble.h"

namespace coppice::ensemble {

// Whether a level is in the list of a node that has the flag kLevelList.
bool is_listed(const Ensemble& ensemble, const PackedNode& node, double level);

// Whether a plain node sends a value right, as 1 or 0. It is reckoned in bits, which compilers do
// not turn back into branches. With kOnlyCuts, it only compares the value with the cut.
template <bool kOnlyCuts>
std::uint64_t goes_right(const Ensemble& ensemble, const PackedNode& node, double value) {
  const std::uint64_t by_cut = value >= node.cut();
  if constexpr (kOnlyCuts) return by_cut;
  const std::uint64_t if_missing = node.has(PackedNode::kMissingGoesRight);
  if (node.has(PackedNode::kLevelList)) return is_listed(ensemble, node, value) ^ if_missing;
  // Adding 2^52 leaves a level's code in the low bits, and is harmless for any other value.
  const std::uint64_t by_mask = node.operand() >> (bit_cast<std::uint64_t>(value + 0x1p52) & 63U);
  const std::uint64_t if_known = by_cut ^ ((by_cut ^ by_mask) & node.has(PackedNode::kLevelMask));
  return std::isnan(value) ? if_missing : if_known;
}

// Calls use(is_right) with the same rule as a function of the value, for sending many values
// through one plain node. The kind of split is then looked up only once.
template <class Use>
auto with_right_test(const Ensemble& ensemble, const PackedNode& node, Use use) {
  if (node.has(PackedNode::kLevelMask) || node.has(PackedNode::kLevelList)) {
    return use([&](double value) { return goes_right<false>(ensemble, node, value) != 0; });
  }
  // Any comparison with a missing value is false.
  const double cut = node.cut();
  if (node.has(PackedNode::kMissingGoesRight)) {
    return use([cut](double value) { return !(value < cut); });
  }
  return use([cut](double value) { return value >= cut; });
}

// Where an inner node or a leaf lies in a packed tree.
struct Position {
  std::uint32_t node;        // among the whole ensemble's; it means nothing at a leaf
  std::uint32_t first_leaf;  // of the subtree, among the tree's leaves
  bool is_leaf;
};

inline Position root_of(const Ensemble& ensemble, std::size_t tree) {
  const Span<const PackedNode> nodes = ensemble.trees[tree].nodes;
  return {static_cast<std::uint32_t>(nodes.data() - ensemble.nodes.data()), 0, nodes.empty()};
}

// A view of an inner node of either kind.
class InnerNode {
 public:
  // Throws Damaged unless there is a node at this position that fits a table of `n_columns`.
  InnerNode(const Ensemble& ensemble, Position at, std::size_t n_columns) : at_(at) {
    if (at.node >= ensemble.nodes.size()) throw Damaged();
    packed_ = &ensemble.nodes[at.node];
    if (packed_->variable() < n_columns) {
      if (packed_->n_left_leaves - 1 >= ensemble.nodes.size()) throw Damaged();
    } else if (packed_->variable() == PackedNode::kGeneral &&
               at.node < ensemble.general_nodes.size()) {
      general_ = &ensemble.general_nodes[at.node];
    } else {
      throw Damaged();
    }
  }

  // Null for a plain node, which plain() then describes.
  const GeneralNode* general() const { return general_; }
  const PackedNode& plain() const { return *packed_; }

  std::uint32_t n_children() const { return general_ == nullptr ? 2 : general_->n_children; }
  Variable primary_variable() const {
    return general_ == nullptr ? packed_->variable() : general_->splits[0].variable;
  }

  // Calls visit(variable) for the primary split, and then for each surrogate.
  template <class Visit>
  void for_each_variable(Visit visit) const {
    if (general_ == nullptr) return visit(packed_->variable());
    for (const Split& split : general_->splits) visit(split.variable);
  }

  Position child(std::uint32_t branch) const {
    if (general_ == nullptr) {
      if (branch == 0) return {at_.node + 1, at_.first_leaf, packed_->has(PackedNode::kLeftIsLeaf)};
      return {at_.node + packed_->n_left_leaves, at_.first_leaf + packed_->n_left_leaves,
              packed_->has(PackedNode::kRightIsLeaf)};
    }
    // Of the leaves before the child's, one is this node's own. Each earlier child has one
    // PackedNode fewer than it has leaves.
    const std::uint32_t n_leaves_before = packed_[branch].n_left_leaves;
    return {at_.node + general_->n_children + (n_leaves_before - 1 - branch),
            at_.first_leaf + n_leaves_before, packed_[branch].has(PackedNode::kLeftIsLeaf)};
  }

  // Only a general node has a leaf of its own, and knows its children's training weights.
  Position own_leaf() const { return {at_.node, at_.first_leaf, true}; }
  double child_weight(std::uint32_t branch) const {
    return bit_cast<double>(packed_[branch].operand());
  }

 private:
  Position at_;
  const PackedNode* packed_;
  const GeneralNode* general_ = nullptr;
};

// An entry in the list of a tree's nodes, for work that passes over all of them.
struct ListedNode {
  Position at;
  bool has_own_leaf = false;  // whether it is a leaf or a general node
  NodeId first_child = 0;
  std::uint32_t n_children = 0;
  double weight = 0;  // of its training rows
};

// Lists a tree's inner nodes and leaves, and checks that they form a tree. They are numbered as a
// Tree's are: the root is 0, and siblings are adjacent and come after their parent.
std::vector<ListedNode> list_nodes(const Ensemble& ensemble, std::size_t tree,
                                   std::size_t n_columns);

// The outputs of each listed node, side by side. A plain node stores none, and gets the weighted
// mean of its children's.
std::vector<double> node_outputs(const Ensemble& ensemble, std::size_t tree,
                                 const std::vector<ListedNode>& nodes);

// For each leaf, the place of its node among all of the tree's nodes in preorder.
std::vector<std::uint32_t> leaf_places(const Ensemble& ensemble, std::size_t tree,
                                       std::size_t n_columns);

}  // namespace coppice::ensemble
