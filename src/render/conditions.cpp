#include "render/conditions.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace coppice {
namespace {

// Widens a condition by one of the split's bins. The bins must come in ascending order.
void add_bin(const Split& split, std::size_t bin, Condition& condition) {
  if (split.cuts.empty()) {
    condition.levels.push_back(static_cast<int>(bin + 1));
  } else {
    if (!condition.has_bins && bin > 0) condition.lower = split.cuts[bin - 1];
    condition.upper = bin < split.cuts.size() ? std::optional(split.cuts[bin]) : std::nullopt;
  }
  condition.has_bins = true;
}

// Whether a row with this level can get as far as the node `id`. The nearest split on the variable
// decides, unless it gives the level no branch: the row may then have come by any route.
bool can_reach(int level, Variable variable, NodeId id, const Tree& tree,
               const std::vector<Condition>& conditions, Span<const NodeId> parents) {
  for (; id > 0; id = parents[id]) {
    if (conditions[id].variable != variable || tree[parents[id]].splits.empty()) continue;
    const Split& split = tree[parents[id]].splits[0];
    if (split.branch_for(level) == kNoBranch) continue;
    if (tree[parents[id]].first_child + split.branch_for(level) != id) return false;
    const std::vector<int>& arriving = conditions[id].levels;
    if (split.cuts.empty()) return std::binary_search(arriving.begin(), arriving.end(), level);
  }
  return true;
}

// A split may give a branch to every level of a factor, even to those that a split higher up has
// sent elsewhere. They can never arrive, so they are taken out of the condition. A branch that
// nothing at all can reach keeps its levels, since it must be called something.
void keep_reachable_levels(const Tree& tree, std::vector<Condition>& conditions,
                           Span<const NodeId> order, Span<const NodeId> parents,
                           const std::vector<bool>& takes_missing) {
  for (const NodeId id : order) {
    Condition& own = conditions[id];
    if (own.levels.empty()) continue;
    NodeId above = parents[id];
    while (above > 0 && conditions[above].variable != own.variable) above = parents[above];
    std::vector<int> reachable;
    std::copy_if(own.levels.begin(), own.levels.end(), std::back_inserter(reachable),
                 [&](int level) {
                   return can_reach(level, own.variable, above, tree, conditions, parents);
                 });
    if (reachable.empty() && !takes_missing[id]) continue;
    own.has_bins = !reachable.empty();
    own.levels = std::move(reachable);
  }
}

}  // namespace

std::vector<Condition> find_conditions(const Tree& tree, Span<const NodeId> order,
                                       const std::vector<bool>& takes_missing) {
  std::vector<Condition> conditions(tree.size());
  std::vector<NodeId> parents(tree.size());
  std::size_t n_earlier_splits = 0;
  for (const NodeId id : order) {
    const Node& node = tree[id];
    if (node.splits.empty()) continue;
    const Split& split = node.splits[0];
    for (NodeId child = node.first_child; child < node.first_child + node.n_children; ++child) {
      parents[child] = id;
      conditions[child].variable = split.variable;
      conditions[child].split = n_earlier_splits;
    }
    for (std::size_t bin = 0; bin < split.branches.size(); ++bin) {
      const Branch branch = split.branches[bin];
      if (branch != kNoBranch) add_bin(split, bin, conditions[node.first_child + branch]);
    }
    n_earlier_splits += node.splits.size();
  }
  keep_reachable_levels(tree, conditions, order, parents, takes_missing);
  return conditions;
}

}  // namespace coppice
