#include "explain/shap_plan.h"

#include <algorithm>
#include <utility>

namespace coppice {

ShapPlan::ShapPlan(WeightedTree weighted, std::size_t n_outputs, std::size_t n_variables)
    : source_(std::move(weighted)), stride_(source_.outputs.size() / tree().size()) {
  edges_.items.reserve(tree().size());
  for (NodeId id = 0; id < tree().size(); ++id) {
    if (!tree()[id].is_leaf()) list_edges(id);
    edges_.end_list();
  }
  list_live_outputs(n_outputs);
  find_baseline(n_outputs);
  measure_paths(n_variables);
}

void ShapPlan::list_edges(NodeId id) {
  const Node& node = tree()[id];
  const double* const weights = &source_.weights[node.first_child];
  double passed_on = 0;
  for (std::uint32_t i = 0; i < node.n_children; ++i) passed_on += weights[i];
  const bool may_stop = node.default_branch == kNoBranch && !(spreads() && passed_on > 0);
  const double total = may_stop ? std::max(passed_on, source_.weights[id]) : passed_on;

  for (std::uint32_t i = 0; i < node.n_children; ++i) {
    const NodeId child = node.first_child + i;
    const double share = total > 0 ? weights[i] / total : (may_stop ? 0 : 1.0 / node.n_children);
    edges_.items.push_back({child, static_cast<Branch>(i), share, tree()[child].is_leaf()});
  }
  if (may_stop) {
    edges_.items.push_back({id, kNoBranch, total > 0 ? 1 - passed_on / total : 1, true});
  }
}

void ShapPlan::list_live_outputs(std::size_t n_outputs) {
  std::vector<std::uint8_t> is_live(tree().size() * n_outputs);
  for (auto id = static_cast<NodeId>(tree().size()); id-- > 0;) {
    std::uint8_t* const own = &is_live[id * n_outputs];
    for (std::size_t k = 0; k < n_outputs; ++k) own[k] = outputs_of(id)[k] != 0;
    for (const Edge& edge : edges_of(id)) {
      for (std::size_t k = 0; k < n_outputs; ++k) own[k] |= is_live[edge.target * n_outputs + k];
    }
  }
  for (NodeId id = 0; id < tree().size(); ++id) {
    for (std::uint32_t k = 0; k < n_outputs; ++k) {
      if (is_live[id * n_outputs + k] != 0) live_outputs_.items.push_back(k);
    }
    live_outputs_.end_list();
  }
}

void ShapPlan::find_baseline(std::size_t n_outputs) {
  baseline_.assign(n_outputs, 0);
  const auto end_at = [&](NodeId id, double share) {
    for (const std::uint32_t k : live_outputs_of(id)) baseline_[k] += share * outputs_of(id)[k];
  };
  if (tree()[0].is_leaf()) end_at(0, 1);
  std::vector<double> reach(tree().size(), 1);
  for (NodeId id = 0; id < tree().size(); ++id) {
    for (const Edge& edge : edges_of(id)) {
      if (edge.is_end) {
        end_at(edge.target, reach[id] * edge.share);
      } else {
        reach[edge.target] = reach[id] * edge.share;
      }
    }
  }
}

// A path with d variables needs a rule that is exact up to degree d - 1.
void ShapPlan::measure_paths(std::size_t n_variables) {
  std::vector<std::uint32_t> n_uses(n_variables);
  std::size_t n_used = 0;
  std::size_t most_used = 0;
  std::vector<NodeId> path;
  const auto is_parent = [&](const Node& node, NodeId id) {
    return id >= node.first_child && id < node.first_child + node.n_children;
  };
  for (const NodeId id : tree().preorder()) {
    if (tree()[id].is_leaf()) continue;
    for (; !path.empty() && !is_parent(tree()[path.back()], id); path.pop_back()) {
      for (const Split& split : tree()[path.back()].splits) n_used -= --n_uses[split.variable] == 0;
    }
    path.push_back(id);
    for (const Split& split : tree()[id].splits) n_used += n_uses[split.variable]++ == 0;
    depth_ = std::max(depth_, path.size());
    most_used = std::max(most_used, std::min(n_used, path.size()));
  }
  points_ = gauss_legendre((most_used + 1) / 2);
}

}  // namespace coppice
