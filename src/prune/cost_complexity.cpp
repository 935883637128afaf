#include "prune/cost_complexity.h"

#include <algorithm>
#include <cmath>

namespace coppice {
namespace {

// Risks are sums, so the difference of two is uncertain by about this share of them.
constexpr double kRoundingShare = 1e-12;

// Sums values that each hold over a range of steps, in time independent of the ranges' lengths.
class RangeSums {
 public:
  explicit RangeSums(std::size_t n_steps) : changes_(n_steps + 1) {}

  void add(std::size_t first, std::size_t end, const HeldOutError& error) {
    if (first >= end) return;
    // An infinite error is counted apart, since it could not be subtracted again.
    const bool is_infinite = !std::isfinite(error.sum);
    const Change change = is_infinite ? Change{0, 0, 1} : Change{error.sum, error.squares, 0};
    changes_[first].add(change, 1);
    changes_[end].add(change, -1);
  }

  std::vector<HeldOutError> totals() const {
    std::vector<HeldOutError> result(changes_.size() - 1);
    Change total;
    for (std::size_t step = 0; step < result.size(); ++step) {
      total.add(changes_[step], 1);
      result[step] = total.n_infinite > 0
                         ? HeldOutError{HUGE_VAL, HUGE_VAL}
                         : HeldOutError{std::max(total.sum, 0.0), std::max(total.squares, 0.0)};
    }
    return result;
  }

 private:
  struct Change {
    double sum = 0;
    double squares = 0;
    int n_infinite = 0;

    void add(const Change& other, int sign) {
      sum += sign * other.sum;
      squares += sign * other.squares;
      n_infinite += sign * other.n_infinite;
    }
  };

  std::vector<Change> changes_;
};

}  // namespace

void weigh_subtree(NodeCost& node, Span<const NodeCost> children) {
  // Children are ranked by complexity, and the later first on a tie.
  const auto is_weaker = [](const NodeCost* a, const NodeCost* b) {
    return a->complexity < b->complexity || (a->complexity == b->complexity && a > b);
  };
  for (const NodeCost* last_discounted = nullptr;;) {
    const NodeCost* weakest = nullptr;
    node.subtree_risk = node.stopped_risk;
    node.n_splits = children.size() - 1;
    for (const NodeCost& child : children) {
      const bool counts = last_discounted == nullptr || is_weaker(last_discounted, &child);
      node.subtree_risk += counts ? child.subtree_risk : child.risk;
      node.n_splits += counts ? child.n_splits : 0;
      if (counts && (weakest == nullptr || is_weaker(&child, weakest))) weakest = &child;
    }
    double saving = node.risk - node.subtree_risk;
    if (std::abs(saving) <= kRoundingShare * node.risk) saving = 0;
    node.complexity = saving / static_cast<double>(node.n_splits);
    if (weakest == nullptr || !(node.complexity > weakest->complexity)) return;
    last_discounted = weakest;
  }
}

void cap_complexities(const Tree& tree, Span<NodeCost> costs) {
  for (const NodeId id : tree.preorder()) {
    for (NodeCost& child : costs.slice(tree[id].first_child, tree[id].n_children)) {
      child.complexity = std::min(child.complexity, costs[id].complexity);
    }
  }
}

std::vector<PruningStep> pruning_sequence(const Tree& tree, Span<NodeCost> costs, double least) {
  std::vector<NodeId> inner = tree.preorder();
  const auto is_leaf = [&](NodeId id) { return tree[id].is_leaf(); };
  inner.erase(std::remove_if(inner.begin(), inner.end(), is_leaf), inner.end());
  if (inner.empty()) return {{costs[0].complexity, 0, costs[0].risk}};
  std::stable_sort(inner.begin(), inner.end(),
                   [&](NodeId a, NodeId b) { return costs[a].complexity > costs[b].complexity; });

  std::vector<PruningStep> steps;
  PruningStep current{0, 0, costs[0].risk};
  for (const NodeId id : inner) {
    NodeCost& cost = costs[id];
    if (steps.empty() || cost.complexity < current.complexity - kRoundingShare * cost.risk) {
      current.complexity = cost.complexity;
      steps.push_back(current);
    }
    cost.complexity = current.complexity;
    double risk_below = cost.stopped_risk;
    for (const NodeCost& child : costs.slice(tree[id].first_child, tree[id].n_children)) {
      risk_below += child.risk;
    }
    current.risk = std::max(0.0, current.risk - (cost.risk - risk_below));
    current.n_splits += tree[id].n_children - 1;
  }
  current.complexity = least;
  steps.push_back(current);
  return steps;
}

std::vector<HeldOutError> cross_validated_errors(Span<const PruningStep> steps,
                                                 Span<const FoldErrors> folds) {
  std::vector<double> prices(steps.size(), 10 * steps[0].complexity);
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const double product = steps[i - 1].complexity * steps[i].complexity;
    // A negative cp has no geometric mean, and keeps whatever it grew.
    prices[i] = steps[i].complexity < 0 ? steps[i].complexity : std::sqrt(product);
  }

  RangeSums sums(steps.size());
  for (const FoldErrors& fold : folds) {
    // Prices fall from step to step, so a split is kept from this step on.
    const auto first_step_with = [&](double complexity) {
      const auto is_cut = [&](double price) { return complexity <= price * fold.training_share; };
      return static_cast<std::size_t>(std::partition_point(prices.begin(), prices.end(), is_cut) -
                                      prices.begin());
    };
    for (const HeldOutNode& node : fold.nodes) {
      const std::size_t split_from = first_step_with(node.complexity);
      sums.add(first_step_with(node.parent_complexity), split_from, node.reached);
      sums.add(split_from, steps.size(), node.stopped);
    }
  }
  return sums.totals();
}

}  // namespace coppice
