#include "prune/reduced_error.h"

#include <vector>

#include "split/criterion.h"
#include "tree/grow.h"
#include "tree/partition.h"

namespace coppice {
namespace {

class Pruner {
 public:
  Pruner(Tree& tree, const Table& table, const NodeSummaries& grown, Worker& worker)
      : tree_(tree), table_(table), grown_(grown), worker_(worker), errors_(tree.size()) {}

  std::uint32_t split(NodeVisit& at) {
    const Span<Sample> samples = at.samples.view();
    double errors = 0;
    for (const Sample& sample : samples) {
      const double miss = sample.value - grown_[at.id].value;
      errors += sample.weight * (grown_.is_classes() ? miss != 0 : miss * miss);
    }
    errors_[at.id] = errors;
    worker_.checkpoint(samples.size());

    const Node& node = tree_[at.id];
    if (node.is_leaf()) return 0;
    at.partition = Partition(node, table_, samples, scratch_);
    at.partition.set_weights(
        [&](NodeId branch) { return grown_[node.first_child + branch].weight; });
    return node.n_children;
  }

  NodeVisit child(const NodeVisit& parent, std::uint32_t branch) const {
    return {tree_[parent.id].first_child + branch, parent.partition.child(branch), {}};
  }

  void finish(const NodeVisit& at) {
    const Node& node = tree_[at.id];
    double as_subtree = 0;
    for (NodeId i = 0; i < node.n_children; ++i) as_subtree += errors_[node.first_child + i];
    if (as_subtree < errors_[at.id] * (1 - kTieShare)) {
      errors_[at.id] = as_subtree;
    } else {
      tree_.make_leaf(at.id);
    }
  }

 private:
  Tree& tree_;
  const Table& table_;
  const NodeSummaries& grown_;
  Worker& worker_;
  std::vector<double> errors_;
  PartitionScratch scratch_;
};

}  // namespace

void prune_by_held_out_error(Tree& tree, const Table& table, Span<Sample> held_out,
                             const NodeSummaries& grown, Worker& worker) {
  Pruner pruner(tree, table, grown, worker);
  grow(pruner, NodeVisit{0, NodeSamples(held_out), {}});
}

}  // namespace coppice
