#include "methods/multiway/grower.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "tree/grow.h"
#include "tree/partition.h"
#include "tree/search/branch_table.h"
#include "tree/summaries.h"

namespace coppice::multiway {
namespace {

struct GrowingNode : NodeVisit {
  std::size_t depth;
};

// What the top of a tree and its deferred subtrees share.
struct GrowthRules {
  const SearchProblem& problem;
  const Limits& limits;
  const Spreading& spreading;
  double least_variance;
};

// The multiway trees' decisions, for grow().
class Method {
 public:
  // `defers` is asked before each node is split. If it returns true the node stays a leaf for now,
  // and the caller grows its subtree later.
  Method(const GrowthRules& rules, Chooser& chooser, Worker& worker, GrownTree& grown,
         std::function<bool(GrowingNode&)> defers)
      : rules_(rules),
        chooser_(chooser),
        worker_(worker),
        grown_(grown),
        defers_(std::move(defers)),
        class_weights_(rules.problem.n_classes) {}

  std::uint32_t split(GrowingNode& growing) {
    const Span<Sample> samples = growing.samples.view();
    if (defers_(growing)) return 0;
    Stop& stop = grown_.stops[growing.id] = reason_to_stop(samples, growing.depth);
    if (stop != Stop::none) return 0;

    std::optional<Node> node = chooser_.choose(samples, worker_, grown_.ratings[growing.id]);
    if (!node) {
      stop = Stop::no_split;
      return 0;
    }
    const std::uint32_t n_children = node->n_children;
    growing.partition = Partition(*node, rules_.problem.table, samples, scratch_);
    grown_.tree[growing.id] = std::move(*node);
    grown_.tree.add_children(growing.id, n_children);
    grown_.stops.resize(grown_.tree.size());
    grown_.ratings.resize(grown_.tree.size());
    return n_children;
  }

  GrowingNode child(const GrowingNode& parent, std::uint32_t branch) const {
    const NodeId id = grown_.tree[parent.id].first_child + branch;
    return {{id, parent.partition.child(branch, rules_.spreading), {}}, parent.depth + 1};
  }

  void finish(const GrowingNode& /*growing*/) const {}

 private:
  Stop reason_to_stop(Samples samples, std::size_t depth) {
    if (samples.empty()) return Stop::empty;
    const NodeSummary summary = summarise(samples, class_weights_);
    if (summary.risk == 0) return Stop::pure;
    const Cases& cases = rules_.problem.cases;
    const double n_cases = cases.is_weighted() ? cases.total(samples) : summary.weight;
    if (!reaches(n_cases, rules_.limits.min_split_cases)) return Stop::too_light;
    if (depth >= rules_.limits.max_depth) return Stop::too_deep;
    return summary.risk / summary.weight < rules_.least_variance ? Stop::too_even : Stop::none;
  }

  const GrowthRules& rules_;
  Chooser& chooser_;
  Worker& worker_;
  GrownTree& grown_;
  std::function<bool(GrowingNode&)> defers_;
  std::vector<double> class_weights_;
  PartitionScratch scratch_;
};

// Collects the nodes that are small enough to be one thread's task, and grows their subtrees side
// by side. Which nodes those are does not depend on the threads, so neither does the tree.
class SubtreeQueue {
 public:
  SubtreeQueue(const GrowthRules& rules, const Chooser& chooser, std::size_t n_samples,
               Execution execution, GrownTree& grown)
      : rules_(rules),
        chooser_(chooser),
        n_samples_(n_samples),
        execution_(std::move(execution)),
        grown_(grown),
        choosers_(execution_.threads) {
    choosers_[0] = chooser.clone_for_thread();
  }

  bool take(GrowingNode& growing) {
    const Samples samples = growing.samples.view();
    if (!choosers_[0] || samples.size() > n_samples_ / kLeastTasks) return false;
    // A copy, since the rows may belong to a parent that is soon finished.
    waiting_.push_back({{growing.id, NodeSamples(std::vector(samples.begin(), samples.end())), {}},
                        growing.depth});
    n_waiting_samples_ += samples.size();
    // Fractions of rows would otherwise pile up to many times the table.
    if (n_waiting_samples_ > n_samples_) grow_waiting();
    return true;
  }

  void grow_waiting() {
    std::vector<GrownTree> subtrees(waiting_.size());
    const auto work =
        static_cast<double>(kTypicalDepth * n_waiting_samples_ * rules_.problem.ranks.size());
    run_tasks(execution_.sized_for(work), waiting_.size(), [&](std::size_t i, Worker& worker) {
      std::unique_ptr<Chooser>& own = choosers_[worker.index()];
      if (!own) own = chooser_.clone_for_thread();
      Method method(rules_, *own, worker, subtrees[i],
                    [](GrowingNode& /*growing*/) { return false; });
      grow(method, GrowingNode{{0, std::move(waiting_[i].samples), {}}, waiting_[i].depth});
    });
    for (std::size_t i = 0; i < waiting_.size(); ++i) attach(waiting_[i].id, subtrees[i]);
    waiting_.clear();
    n_waiting_samples_ = 0;
  }

 private:
  static constexpr std::size_t kLeastTasks = 6;
  static constexpr std::size_t kTypicalDepth = 4;

  // Puts a subtree that was grown apart in the place of a leaf.
  void attach(NodeId leaf, GrownTree& subtree) {
    grown_.tree.replace_leaf(leaf, std::move(subtree.tree));
    grown_.stops[leaf] = subtree.stops[0];
    grown_.stops.insert(grown_.stops.end(), subtree.stops.begin() + 1, subtree.stops.end());
    grown_.ratings.resize(grown_.tree.size());  // a chooser that can be cloned records none
  }

  const GrowthRules& rules_;
  const Chooser& chooser_;
  std::size_t n_samples_;
  Execution execution_;
  GrownTree& grown_;
  std::vector<std::unique_ptr<Chooser>> choosers_;  // one for each thread
  std::vector<GrowingNode> waiting_;
  std::size_t n_waiting_samples_ = 0;
};

double least_variance(const SearchProblem& problem, Samples samples, const Limits& limits) {
  if (problem.n_classes > 0) return 0;
  const NodeSummary root = summarise(samples, {});
  return limits.min_variance_share * (root.risk / root.weight);
}

}  // namespace

GrownTree grow_tree(const SearchProblem& problem, Span<Sample> samples, const Limits& limits,
                    const Spreading& spreading, Chooser& chooser, std::size_t threads,
                    Worker& worker) {
  const GrowthRules rules{problem, limits, spreading, least_variance(problem, samples, limits)};
  GrownTree grown;
  SubtreeQueue queue(rules, chooser, samples.size(), worker.nested(threads), grown);
  Method method(rules, chooser, worker, grown,
                [&](GrowingNode& growing) { return queue.take(growing); });
  grow(method, GrowingNode{{0, NodeSamples(samples), {}}, 0});
  queue.grow_waiting();
  return grown;
}

}  // namespace coppice::multiway
