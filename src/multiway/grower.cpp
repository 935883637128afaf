#include "multiway/grower.h"

#include <algorithm>
#include <utility>

#include "multiway/branch_table.h"
#include "tree/grow.h"
#include "tree/partition.h"
#include "tree/summaries.h"

namespace coppice::multiway {
namespace {

struct Shoot : Arrival {
  std::size_t depth;
};

// The multiway trees' decisions, for grow().
class Method {
 public:
  Method(const Problem& problem, const Limits& limits, Chooser& chooser, Worker& worker)
      : problem_(problem),
        limits_(limits),
        chooser_(chooser),
        worker_(worker),
        class_weights_(problem.n_classes) {}

  std::uint32_t split(Shoot& shoot) {
    const Span<Sample> samples = shoot.portion.samples();
    grown.stops.resize(grown.tree.size());
    grown.ratings.resize(grown.tree.size());
    Stop& stop = grown.stops[shoot.id] = reason_to_stop(samples, shoot.depth);
    if (stop != Stop::none) return 0;

    std::optional<Node> node = chooser_.choose(samples, worker_, grown.ratings[shoot.id]);
    if (!node) {
      stop = Stop::no_split;
      return 0;
    }
    const std::uint32_t n_children = node->n_children;
    shoot.partition = Partition(*node, problem_.table, samples, scratch_);
    grown.tree[shoot.id] = std::move(*node);
    grown.tree.add_children(shoot.id, n_children);
    return n_children;
  }

  Shoot child(const Shoot& parent, std::uint32_t branch) const {
    const NodeId id = grown.tree[parent.id].first_child + branch;
    return {{id, parent.partition.child(branch), {}}, parent.depth + 1};
  }

  void finish(const Shoot& /*shoot*/) const {}

  GrownTree grown;

 private:
  Stop reason_to_stop(Samples samples, std::size_t depth) {
    if (samples.empty()) return Stop::empty;
    const NodeSummary summary = summarise(samples, class_weights_);
    const double variance = summary.risk / summary.weight;
    if (depth == 0) least_variance_ = limits_.min_variance_share * variance;
    if (summary.risk == 0) return Stop::pure;
    if (!reaches(summary.weight, limits_.min_split_weight)) return Stop::too_light;
    if (depth >= limits_.max_depth) return Stop::too_deep;
    return problem_.n_classes == 0 && variance < least_variance_ ? Stop::too_even : Stop::none;
  }

  const Problem& problem_;
  const Limits& limits_;
  Chooser& chooser_;
  Worker& worker_;
  double least_variance_ = 0;
  std::vector<double> class_weights_;
  PartitionScratch scratch_;
};

}  // namespace

GrownTree grow_tree(const Problem& problem, Span<Sample> samples, const Limits& limits,
                    Chooser& chooser, Worker& worker) {
  Method method(problem, limits, chooser, worker);
  grow(method, Shoot{{0, Portion(samples), {}}, 0});
  return std::move(method.grown);
}

}  // namespace coppice::multiway
