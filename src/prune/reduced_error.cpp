#include "prune/reduced_error.h"

#include <utility>
#include <vector>

#include "split/criterion.h"
#include "tree/grow.h"
#include "tree/small_fractions.h"

namespace coppice {
namespace {

class Pruner {
 public:
  Pruner(Tree& tree, const Table& table, const NodeSummaries& grown, const Spreading& spreading,
         Worker& worker)
      : tree_(tree),
        table_(table),
        grown_(grown),
        spreading_(spreading),
        worker_(worker),
        errors_(tree.size()),
        left_out_errors_(tree.size()) {}

  std::uint32_t split(NodeVisit& at) {
    const Span<Sample> samples = at.samples.view();
    errors_[at.id] = errors_at(at.id, samples);
    worker_.checkpoint(samples.size());

    const Node& node = tree_[at.id];
    if (node.is_leaf()) return 0;
    at.partition = Partition(node, table_, samples, scratch_);
    at.partition.set_weights(
        [&](NodeId branch) { return grown_[node.first_child + branch].weight; });
    return node.n_children;
  }

  // Fractions that are too small to go on are charged the errors that the child makes of them.
  NodeVisit child(const NodeVisit& parent, std::uint32_t branch) {
    const NodeId id = tree_[parent.id].first_child + branch;
    ChildSamples samples = samples_of_child(parent.partition, branch, spreading_);
    left_out_errors_[parent.id] += errors_at(id, samples.left_out);
    return {id, std::move(samples.kept), {}};
  }

  void finish(const NodeVisit& at) {
    const Node& node = tree_[at.id];
    double as_subtree = left_out_errors_[at.id];
    for (NodeId i = 0; i < node.n_children; ++i) as_subtree += errors_[node.first_child + i];
    if (as_subtree < errors_[at.id] * (1 - kTieShare)) {
      errors_[at.id] = as_subtree;
    } else {
      tree_.make_leaf(at.id);
    }
  }

 private:
  double errors_at(NodeId id, Samples samples) const {
    double errors = 0;
    for (const Sample& sample : samples) {
      const double miss = sample.value - grown_[id].value;
      errors += sample.weight * (grown_.is_classes() ? miss != 0 : miss * miss);
    }
    return errors;
  }

  Tree& tree_;
  const Table& table_;
  const NodeSummaries& grown_;
  const Spreading& spreading_;
  Worker& worker_;
  std::vector<double> errors_, left_out_errors_;
  PartitionScratch scratch_;
};

}  // namespace

void prune_by_held_out_error(Tree& tree, const Table& table, Span<Sample> held_out,
                             const NodeSummaries& grown, const Spreading& spreading,
                             Worker& worker) {
  Pruner pruner(tree, table, grown, spreading, worker);
  grow(pruner, NodeVisit{0, NodeSamples(held_out), {}});
}

}  // namespace coppice
