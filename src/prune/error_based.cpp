#include "prune/error_based.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tree/grow.h"
#include "tree/partition.h"

namespace coppice {
namespace {

// The simpler tree wins unless it makes this many more errors: in training, and as estimated.
constexpr double kCollapseSlack = 1e-3;
constexpr double kPruningSlack = 0.1;
constexpr double kRounding = 1e-6;

// The upper confidence limit of the errors of a leaf: exact for none, Wilson's with a continuity
// correction from one on, and a straight line between.
double estimate_errors(double weight, double errors, const ErrorBasedRules& rules) {
  if (weight < kRounding) return 0;
  const auto wilson = [&](double observed) {
    if (observed + 0.5 >= weight) return std::max(weight, observed);
    const double rate = (observed + 0.5) / weight;
    const double z2 = rules.deviate * rules.deviate / weight;
    return weight * (rate + z2 / 2 + std::sqrt(z2 * (rate * (1 - rate) + z2 / 4))) / (1 + z2);
  };
  if (errors >= 1) return wilson(errors);
  const double of_none = weight * (1 - std::pow(rules.confidence, 1 / weight));
  return of_none + errors * (wilson(1) - of_none);
}

// Walks the tree with grow(). After its children, each node has one more step, in which it is
// judged. If a subtree is raised, that step is a new visit to the node, so nothing recurses.
class Pruner {
 public:
  struct Step : NodeVisit {
    // Set on the extra step of a node whose subtree was not raised, which has nothing left to do.
    bool is_finished = false;
  };

  Pruner(Tree& tree, const Table& table, std::size_t n_classes, const ErrorBasedRules& rules,
         Worker& worker)
      : tree_(tree),
        table_(table),
        rules_(rules),
        worker_(worker),
        class_weights_(n_classes),
        weights_(tree.size()),
        errors_(tree.size()) {}

  std::uint32_t split(Step& step) {
    if (step.is_finished) return 0;
    const Span<Sample> samples = step.samples.view();
    const NodeSummary summary = summarise(samples, class_weights_);
    weights_[step.id] = summary.weight;
    errors_[step.id] = errors_as_leaf(summary, samples);
    worker_.checkpoint(samples.size());
    if (tree_[step.id].is_leaf()) return 0;
    step.partition = Partition(tree_[step.id], table_, samples, scratch_);
    return tree_[step.id].n_children + 1;
  }

  Step child(Step& parent, std::uint32_t branch) {
    const Node& node = tree_[parent.id];
    if (branch < node.n_children) {
      return {{node.first_child + branch, parent.partition.child(branch), {}}};
    }
    const Span<Sample> samples = parent.samples.view();
    const bool has_raised = judge(parent.id, samples);
    return {{parent.id, NodeSamples(samples), {}}, !has_raised};
  }

  void finish(const Step& /*step*/) const {}

  std::vector<NodeId> raised;

 private:
  double errors_as_leaf(const NodeSummary& summary, Samples samples) const {
    const double unit = rules_.cases.weight_per_effective_case(samples);
    return unit * estimate_errors(summary.weight / unit, summary.risk / unit, rules_);
  }

  // Keeps the subtree, cuts it, or raises its heaviest branch, and says whether it did the last.
  bool judge(NodeId id, Span<Sample> samples) {
    NodeId heaviest = tree_[id].first_child;
    double as_subtree = 0;
    for (NodeId i = 0, child = heaviest; i < tree_[id].n_children; ++i, ++child) {
      as_subtree += errors_[child];
      if (weights_[child] > weights_[heaviest] - kRounding) heaviest = child;
    }
    const double as_leaf = errors_[id];
    const double slack =
        (kPruningSlack + kRounding) * rules_.cases.weight_per_effective_case(samples);
    const double most = as_subtree + slack;
    const double as_branch = rules_.raises ? errors_below(heaviest, samples, most) : HUGE_VAL;
    if (as_leaf < std::min(as_subtree, as_branch) + slack) {
      tree_.make_leaf(id);
    } else if (as_branch < most) {
      tree_[id] = std::move(tree_[heaviest]);
      raised.push_back(id);
      return true;
    } else {
      errors_[id] = as_subtree;
    }
    return false;
  }

  // The estimated errors of a subtree, were it given these samples. It stops counting past `most`.
  double errors_below(NodeId top, Span<Sample> samples, double most) {
    double errors = 0;
    send_down(tree_, top, table_, samples, scratch_, [&](NodeId id, Samples own) {
      worker_.checkpoint(own.size());
      if (tree_[id].is_leaf()) errors += errors_as_leaf(summarise(own, class_weights_), own);
      return errors <= most;
    });
    return errors;
  }

  Tree& tree_;
  const Table& table_;
  const ErrorBasedRules& rules_;
  Worker& worker_;
  std::vector<double> class_weights_;
  // By node. The errors are a leaf's until the node has been judged.
  std::vector<double> weights_, errors_;
  PartitionScratch scratch_;
};

}  // namespace

void collapse_useless_subtrees(Tree& tree, const NodeSummaries& summaries) {
  const std::vector<NodeId> order = tree.preorder();
  std::vector<double> errors(tree.size());
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Node& node = tree[*id];
    const double as_leaf = summaries[*id].risk;
    errors[*id] = node.is_leaf() ? as_leaf : 0;
    for (NodeId i = 0; i < node.n_children; ++i) errors[*id] += errors[node.first_child + i];
    if (errors[*id] >= as_leaf - kCollapseSlack) tree.make_leaf(*id);
  }
}

std::vector<NodeId> prune_by_estimated_error(Tree& tree, const Table& table, Span<Sample> samples,
                                             std::size_t n_classes, const ErrorBasedRules& rules,
                                             Worker& worker) {
  Pruner pruner(tree, table, n_classes, rules, worker);
  grow(pruner, Pruner::Step{{0, NodeSamples(samples), {}}});
  return std::move(pruner.raised);
}

}  // namespace coppice
