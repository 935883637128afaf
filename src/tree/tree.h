// The form in which a single tree is grown and pruned, and the rule by which a row moves down it
// meanwhile. A finished tree is packed before it predicts: see ensemble/pack.h.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/table.h"

namespace coppice {

using NodeId = std::uint32_t;

// Which of a node's children, from 0.
using Branch = std::int32_t;
inline constexpr Branch kNoBranch = -1;

// The cut that keeps `threshold` in the lower bin, so that routing needs only one comparison.
inline double cut_above(double threshold) { return std::nextafter(threshold, HUGE_VAL); }
inline double threshold_below(double cut) { return std::nextafter(cut, -HUGE_VAL); }

// Puts a value in a bin, and sends each bin down a branch. With `cuts`, which ascend, the bin is
// the number of cuts that are at most the value. Without, it is the factor's level.
struct Split {
  Variable variable = 0;
  std::vector<double> cuts;
  std::vector<Branch> branches;
  // A cut may be rounded by less than this, for display, and still divide the node's rows alike.
  double margin = 0;
  // Whether each cut was made by cut_above(t), and is to be shown as x <= t.
  bool is_inclusive = false;

  Branch branch_for(double value) const {
    // In bits, since whether a value is missing cannot be predicted.
    if (cuts.size() == 1) return branches[value >= cuts[0] ? 1 : 0] | kNoBranch * std::isnan(value);
    if (std::isnan(value)) return kNoBranch;
    if (cuts.empty()) return branches[static_cast<std::size_t>(value) - 1];
    return branches[std::upper_bound(cuts.begin(), cuts.end(), value) - cuts.begin()];
  }
};

// Sends every number down the first branch, which leaves only the missing ones to go elsewhere.
inline Split presence_split(Variable variable) { return {variable, {0}, {0, 0}}; }

// A cut of an ordered factor's codes becomes a split by its levels, so that their labels are shown.
inline Split with_levels_for_codes(Split split, const Column& x) {
  if (x.scale() != Scale::ordered) return split;
  Split by_level{split.variable, {}, std::vector<Branch>(x.n_levels())};
  for (std::uint32_t i = 0; i < x.n_levels(); ++i) by_level.branches[i] = split.branch_for(i + 1);
  return by_level;
}

struct Node {
  NodeId first_child = 0;
  std::uint32_t n_children = 0;
  // The primary split, then its surrogates.
  std::vector<Split> splits;
  // For a row that no split can place. With kNoBranch, the row stops at this node, or in some
  // methods is spread over the children: see partition.h.
  Branch default_branch = kNoBranch;

  bool is_leaf() const { return n_children == 0; }

  Branch branch_for(const Table& table, std::size_t row) const {
    for (const Split& split : splits) {
      const Branch branch = split.branch_for(table.columns[split.variable][row]);
      if (branch != kNoBranch) return branch;
    }
    return default_branch;
  }
};

// The root is node 0. Siblings are adjacent, and come after their parent. What a method knows about
// each node it keeps in arrays of its own, by node id.
class Tree {
 public:
  Tree() : nodes_(1) {}
  // Nodes without links between them, for a caller that knows the shape and sets it.
  explicit Tree(std::size_t n_nodes) : nodes_(n_nodes) {}

  std::size_t size() const { return nodes_.size(); }
  void reserve(std::size_t n_nodes) { nodes_.reserve(n_nodes); }
  Node& operator[](NodeId id) { return nodes_[id]; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  // Returns the first child. References to nodes do not survive this.
  NodeId add_children(NodeId parent, std::uint32_t n_children) {
    const auto first = static_cast<NodeId>(nodes_.size());
    nodes_.resize(nodes_.size() + n_children);
    nodes_[parent].first_child = first;
    nodes_[parent].n_children = n_children;
    return first;
  }

  // Puts the root of `subtree` in the place of a leaf, and its other nodes, in order, at the end.
  void replace_leaf(NodeId leaf, Tree subtree);

  // Its descendants stay in the table, out of reach.
  void make_leaf(NodeId id) { nodes_[id] = Node(); }

  // The nodes within reach: each one, then the subtree of each of its children in turn.
  std::vector<NodeId> preorder() const;

  // Calls visit(node) for each node on a row's path, and returns the last.
  template <class Visit>
  NodeId route(const Table& table, std::size_t row, Visit visit) const {
    for (NodeId id = 0;;) {
      visit(id);
      const Node& node = nodes_[id];
      const Branch branch = node.is_leaf() ? kNoBranch : node.branch_for(table, row);
      if (branch == kNoBranch) return id;
      id = node.first_child + branch;
    }
  }

  NodeId route(const Table& table, std::size_t row) const {
    return route(table, row, [](NodeId) {});
  }

 private:
  std::vector<Node> nodes_;
};

}  // namespace coppice
