#include "explain/shap_plan.h"

#include <algorithm>
#include <utility>

namespace coppice::ensemble {

ShapPlan::ShapPlan(const Ensemble& ensemble, std::size_t tree, std::size_t n_outputs,
                   std::size_t n_variables)
    : ensemble_(ensemble),
      n_outputs_(n_outputs),
      n_variables_(n_variables),
      nodes_(list_nodes(ensemble, tree, n_variables)) {
  read_outputs(ensemble.trees[tree]);
  edges_.items.reserve(nodes_.size());
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    if (!(nodes_[id].weight >= 0)) throw Damaged();
    if (!nodes_[id].at.is_leaf) list_edges(id);
    edges_.end_list();
  }
  list_live_outputs();
  find_baseline();
  measure_paths();
}

void ShapPlan::read_outputs(const PackedTree& tree) {
  outputs_.resize(nodes_.size() * n_outputs_);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    if (!nodes_[id].has_own_leaf) continue;
    ensemble_.for_each_output(tree, nodes_[id].at.first_leaf, [&](std::size_t k, double value) {
      if (k < n_outputs_) outputs_[id * n_outputs_ + k] = ensemble_.scale.times(value);
    });
  }
}

void ShapPlan::list_edges(NodeId id) {
  const ListedNode& parent = nodes_[id];
  const ListedNode* const children = &nodes_[parent.first_child];
  double passed_on = 0;
  for (std::uint32_t i = 0; i < parent.n_children; ++i) passed_on += children[i].weight;
  const GeneralNode* const general = node(id).general();
  const bool may_stop =
      general != nullptr && general->default_branch == kNoBranch && general->spread_weight == 0;
  const double total = may_stop ? std::max(passed_on, parent.weight) : passed_on;

  for (std::uint32_t i = 0; i < parent.n_children; ++i) {
    const double share =
        total > 0 ? children[i].weight / total : (may_stop ? 0 : 1.0 / parent.n_children);
    edges_.items.push_back(
        {parent.first_child + i, static_cast<Branch>(i), share, children[i].at.is_leaf});
  }
  if (may_stop) {
    edges_.items.push_back({id, kNoBranch, total > 0 ? 1 - passed_on / total : 1, true});
  }
}

void ShapPlan::list_live_outputs() {
  std::vector<std::uint8_t> is_live(nodes_.size() * n_outputs_);
  for (auto id = static_cast<NodeId>(nodes_.size()); id-- > 0;) {
    std::uint8_t* const own = &is_live[id * n_outputs_];
    for (std::size_t k = 0; k < n_outputs_; ++k) own[k] = outputs_of(id)[k] != 0;
    for (const Edge& edge : edges_of(id)) {
      for (std::size_t k = 0; k < n_outputs_; ++k) own[k] |= is_live[edge.target * n_outputs_ + k];
    }
  }
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    for (std::uint32_t k = 0; k < n_outputs_; ++k) {
      if (is_live[id * n_outputs_ + k] != 0) live_outputs_.items.push_back(k);
    }
    live_outputs_.end_list();
  }
}

void ShapPlan::find_baseline() {
  baseline_.assign(n_outputs_, 0);
  const auto end_at = [&](NodeId id, double share) {
    for (const std::uint32_t k : live_outputs_of(id)) baseline_[k] += share * outputs_of(id)[k];
  };
  if (nodes_[0].at.is_leaf) end_at(0, 1);
  std::vector<double> reach(nodes_.size(), 1);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    for (const Edge& edge : edges_of(id)) {
      if (edge.is_end) {
        end_at(edge.target, reach[id] * edge.share);
      } else {
        reach[edge.target] = reach[id] * edge.share;
      }
    }
  }
}

// Finds the depth, and the quadrature rule. A path with d variables needs a rule that is exact up
// to degree d - 1.
void ShapPlan::measure_paths() {
  std::vector<std::uint32_t> n_uses(n_variables_);  // on the current path
  std::size_t n_used = 0;
  std::size_t most_used = 0;
  std::vector<NodeId> path;
  std::vector<std::pair<NodeId, std::size_t>> pending{{0, 0}};  // nodes, and their depths
  while (!pending.empty()) {
    const auto [id, depth] = pending.back();
    pending.pop_back();
    if (nodes_[id].at.is_leaf) continue;
    for (; path.size() > depth; path.pop_back()) {
      node(path.back()).for_each_variable([&](Variable j) { n_used -= --n_uses[j] == 0; });
    }
    path.push_back(id);
    node(id).for_each_variable([&](Variable j) { n_used += n_uses[j]++ == 0; });
    depth_ = std::max(depth_, path.size());
    most_used = std::max(most_used, std::min(n_used, path.size()));
    for (std::uint32_t i = 0; i < nodes_[id].n_children; ++i) {
      pending.emplace_back(nodes_[id].first_child + i, depth + 1);
    }
  }
  points_ = gauss_legendre((most_used + 1) / 2);
}

}  // namespace coppice::ensemble
