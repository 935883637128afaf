// Cost-complexity pruning for any tree whose nodes have a risk. A node's complexity is the risk
// that its subtree saves for each split; pruning at a price keeps the splits that are worth more.
// A split with k children counts as k - 1, so that the price is paid for each added leaf.
#pragma once

#include <cstddef>
#include <vector>

#include "support/span.h"
#include "tree/tree.h"

namespace coppice {

struct NodeCost {
  double risk = 0;          // of its rows, were it a leaf
  double stopped_risk = 0;  // the part of that from rows which go to no child
  double complexity = 0;
  // The subtree whose worth `complexity` is.
  double subtree_risk = 0;
  std::size_t n_splits = 0;

  void count_as_leaf() {
    subtree_risk = risk;
    n_splits = 0;
  }
};

// Sets a node's complexity from its children's. As in rpart, a child that is worth less than the
// node counts as a leaf, weakest first, and deeper nodes are not reconsidered.
void weigh_subtree(NodeCost& node, Span<const NodeCost> children);

// Lowers each complexity to its parent's, since a split cannot outlast the one above it.
void cap_complexities(const Tree& tree, Span<NodeCost> costs);

// A step of the nested sequence of trees: the tree with just the splits worth more than this.
struct PruningStep {
  double complexity;
  std::size_t n_splits;
  double risk;
};

// From the root alone to the whole tree, whose splits must all be worth more than `least`.
// Complexities that differ only by rounding are first made equal.
std::vector<PruningStep> pruning_sequence(const Tree& tree, Span<NodeCost> costs, double least);

// Weighted sums of the errors of held-out rows, and of their squares.
struct HeldOutError {
  double sum = 0;
  double squares = 0;

  void add(double error, double weight) {
    sum += weight * error;
    squares += weight * error * error;
  }
};

// A node's part in the held-out error of a fold's tree.
struct HeldOutNode {
  double complexity;         // capped, and -Inf at a leaf
  double parent_complexity;  // Inf at the root
  HeldOutError reached;      // of all held-out rows that reach it
  HeldOutError stopped;      // of those that it sends to no child
};

// Routes held-out rows, each of which has error(row, node) at a node.
template <class Error>
std::vector<HeldOutNode> hold_out(const Tree& tree, Span<const NodeCost> costs, const Table& table,
                                  Span<const Row> rows, Weights weights, Error error) {
  std::vector<HeldOutNode> by_id(tree.size(), {-HUGE_VAL, HUGE_VAL, {}, {}});
  for (const Row row : rows) {
    const double weight = weights[row];
    if (weight == 0) continue;
    double last_error = 0;
    const NodeId last = tree.route(table, row, [&](NodeId id) {
      last_error = error(row, id);
      by_id[id].reached.add(last_error, weight);
    });
    by_id[last].stopped.add(last_error, weight);
  }
  std::vector<HeldOutNode> nodes;
  for (const NodeId id : tree.preorder()) {
    for (std::uint32_t i = 0; i < tree[id].n_children; ++i) {
      by_id[id].complexity = costs[id].complexity;
      by_id[tree[id].first_child + i].parent_complexity = costs[id].complexity;
    }
    nodes.push_back(by_id[id]);
  }
  return nodes;
}

// How the tree that was grown without one fold does on that fold's rows.
struct FoldErrors {
  double training_share = 0;  // the share of the whole weight that the tree was grown on
  std::vector<HeldOutNode> nodes;
};

// The held-out error of each step: that of the folds' trees, pruned at the geometric middle of the
// step's range of complexity, scaled to their training weight.
std::vector<HeldOutError> cross_validated_errors(Span<const PruningStep> steps,
                                                 Span<const FoldErrors> folds);

}  // namespace coppice
