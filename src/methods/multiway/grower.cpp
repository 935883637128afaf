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

struct Shoot : Arrival {
  std::size_t depth;
};

// What all parts of one tree are grown by.
struct Rules {
  const SearchProblem& problem;
  const Limits& limits;
  double least_variance;
};

// The multiway trees' decisions, for grow().
class Method {
 public:
  // Before a node is split, `hands_over` may take it, and graft its subtree on later.
  Method(const Rules& rules, Chooser& chooser, Worker& worker, GrownTree& grown,
         std::function<bool(Shoot&)> hands_over)
      : rules_(rules),
        chooser_(chooser),
        worker_(worker),
        grown_(grown),
        hands_over_(std::move(hands_over)),
        class_weights_(rules.problem.n_classes) {}

  std::uint32_t split(Shoot& shoot) {
    const Span<Sample> samples = shoot.portion.samples();
    if (hands_over_(shoot)) return 0;
    Stop& stop = grown_.stops[shoot.id] = reason_to_stop(samples, shoot.depth);
    if (stop != Stop::none) return 0;

    std::optional<Node> node = chooser_.choose(samples, worker_, grown_.ratings[shoot.id]);
    if (!node) {
      stop = Stop::no_split;
      return 0;
    }
    const std::uint32_t n_children = node->n_children;
    shoot.partition = Partition(*node, rules_.problem.table, samples, scratch_);
    grown_.tree[shoot.id] = std::move(*node);
    grown_.tree.add_children(shoot.id, n_children);
    grown_.stops.resize(grown_.tree.size());
    grown_.ratings.resize(grown_.tree.size());
    return n_children;
  }

  Shoot child(const Shoot& parent, std::uint32_t branch) const {
    const NodeId id = grown_.tree[parent.id].first_child + branch;
    return {{id, parent.partition.child(branch), {}}, parent.depth + 1};
  }

  void finish(const Shoot& /*shoot*/) const {}

 private:
  Stop reason_to_stop(Samples samples, std::size_t depth) {
    if (samples.empty()) return Stop::empty;
    const NodeSummary summary = summarise(samples, class_weights_);
    if (summary.risk == 0) return Stop::pure;
    if (!reaches(summary.weight, rules_.limits.min_split_weight)) return Stop::too_light;
    if (depth >= rules_.limits.max_depth) return Stop::too_deep;
    return summary.risk / summary.weight < rules_.least_variance ? Stop::too_even : Stop::none;
  }

  const Rules& rules_;
  Chooser& chooser_;
  Worker& worker_;
  GrownTree& grown_;
  std::function<bool(Shoot&)> hands_over_;
  std::vector<double> class_weights_;
  PartitionScratch scratch_;
};

// Collects the nodes that are small enough to be one thread's task, and grows their subtrees side
// by side. Which nodes those are does not depend on the threads, so neither does the tree.
class Nursery {
 public:
  Nursery(const Rules& rules, const Chooser& chooser, std::size_t n_samples, Execution execution,
          GrownTree& grown)
      : rules_(rules),
        chooser_(chooser),
        n_samples_(n_samples),
        execution_(std::move(execution)),
        grown_(grown),
        helpers_(execution_.threads) {
    helpers_[0] = chooser.helper();
  }

  bool take(Shoot& shoot) {
    const Samples samples = shoot.portion.samples();
    if (!helpers_[0] || samples.size() > n_samples_ / kLeastTasks) return false;
    // A copy, since the rows may belong to a parent that is soon finished.
    waiting_.push_back(
        {{shoot.id, Portion(std::vector(samples.begin(), samples.end())), {}}, shoot.depth});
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
      std::unique_ptr<Chooser>& helper = helpers_[worker.index()];
      if (!helper) helper = chooser_.helper();
      Method method(rules_, *helper, worker, subtrees[i], [](Shoot& /*shoot*/) { return false; });
      grow(method, Shoot{{0, std::move(waiting_[i].portion), {}}, waiting_[i].depth});
    });
    for (std::size_t i = 0; i < waiting_.size(); ++i) graft(waiting_[i].id, subtrees[i]);
    waiting_.clear();
    n_waiting_samples_ = 0;
  }

 private:
  static constexpr std::size_t kLeastTasks = 6;
  static constexpr std::size_t kTypicalDepth = 4;

  void graft(NodeId leaf, GrownTree& subtree) {
    grown_.tree.graft(leaf, std::move(subtree.tree));
    grown_.stops[leaf] = subtree.stops[0];
    grown_.stops.insert(grown_.stops.end(), subtree.stops.begin() + 1, subtree.stops.end());
    grown_.ratings.resize(grown_.tree.size());  // a chooser that has helpers rates nothing
  }

  const Rules& rules_;
  const Chooser& chooser_;
  std::size_t n_samples_;
  Execution execution_;
  GrownTree& grown_;
  std::vector<std::unique_ptr<Chooser>> helpers_;  // one for each thread
  std::vector<Shoot> waiting_;
  std::size_t n_waiting_samples_ = 0;
};

double least_variance(const SearchProblem& problem, Samples samples, const Limits& limits) {
  if (problem.n_classes > 0) return 0;
  const NodeSummary root = summarise(samples, {});
  return limits.min_variance_share * (root.risk / root.weight);
}

}  // namespace

GrownTree grow_tree(const SearchProblem& problem, Span<Sample> samples, const Limits& limits,
                    Chooser& chooser, std::size_t threads, Worker& worker) {
  const Rules rules{problem, limits, least_variance(problem, samples, limits)};
  GrownTree grown;
  Nursery nursery(rules, chooser, samples.size(), worker.nested(threads), grown);
  Method method(rules, chooser, worker, grown, [&](Shoot& shoot) { return nursery.take(shoot); });
  grow(method, Shoot{{0, Portion(samples), {}}, 0});
  nursery.grow_waiting();
  return grown;
}

}  // namespace coppice::multiway
