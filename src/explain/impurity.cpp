#include "explain/impurity.h"

#include "ensemble/node.h"
#include "explain/batches.h"

namespace coppice::ensemble {
namespace {

// Both impurities fall by the weighted sum of the children's squared distances from their parent.
void add_gains(const Ensemble& ensemble, std::size_t tree, Span<double> gains) {
  const std::size_t width = ensemble.width;
  const std::vector<ListedNode> nodes = list_nodes(ensemble, tree, gains.size());
  const std::vector<double> outputs = node_outputs(ensemble, tree, nodes);
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const ListedNode& parent = nodes[id];
    if (parent.at.is_leaf) continue;
    double& gain = gains[InnerNode(ensemble, parent.at, gains.size()).primary_variable()];
    for (NodeId child = parent.first_child; child < parent.first_child + parent.n_children;
         ++child) {
      double distance = 0;
      for (std::size_t k = 0; k < width; ++k) {
        const double step = outputs[child * width + k] - outputs[id * width + k];
        distance += step * step;
      }
      gain += nodes[child].weight * distance;
    }
  }
}

}  // namespace

std::vector<double> impurity_importance(const Ensemble& ensemble, std::size_t n_variables,
                                        const Execution& execution) {
  std::vector<double> sums(n_variables);
  for_each_tree(
      execution, ensemble.trees.size(), n_variables,
      [&](std::size_t tree, Span<double> gains, Worker& /*worker*/) {
        add_gains(ensemble, tree, gains);
      },
      [&](std::size_t variable, double gain) { sums[variable] += ensemble.scale.times(gain); });
  return sums;
}

}  // namespace coppice::ensemble
