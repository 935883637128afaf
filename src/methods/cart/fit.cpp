#include "methods/cart/fit.h"

#include <algorithm>
#include <utility>

#include "methods/cart/fold_trees.h"

namespace coppice::cart {
namespace {

// Rows of count 0 take no part in a fit, but each is told the node at which it would end.
std::vector<Row> uncounted_rows(const Problem& problem) {
  std::vector<Row> rows;
  for (Row row = 0; row < problem.table.n_rows; ++row) {
    if (problem.counts[row] == 0) rows.push_back(row);
  }
  return rows;
}

void count_routed_rows(const Problem& problem, const Split& primary, Samples samples,
                       std::vector<ScoredSplit>& surrogates) {
  for (const Sample& sample : samples) {
    const auto places = [&](const Split& split) {
      return split.branch_for(problem.table.columns[split.variable][sample.row]) != kNoBranch;
    };
    if (places(primary)) continue;
    const auto first = std::find_if(surrogates.begin(), surrogates.end(),
                                    [&](const ScoredSplit& other) { return places(other.split); });
    if (first == surrogates.end()) continue;
    first->count += static_cast<std::size_t>(problem.counts[sample.row]);
  }
}

void list_competitors(const Problem& problem, Fit& fit, NodeId id, Grower& grower, Worker& worker) {
  const NodeRecord& record = fit.grown.records[id];
  const Split& primary = fit.grown.tree[id].splits[0];
  std::vector<ScoredSplit>& splits = fit.primaries[id];
  splits = problem.user != nullptr
               ? record.competitors
               : grower.primaries().competitors(fit.grown.samples_of(id), primary.variable,
                                                record.least_gain, worker);
  splits.insert(splits.begin(), {primary, record.primary_score, 0, record.primary_count});
}

void list_surrogates(const Problem& problem, GrownTree& grown, NodeId id, Grower& grower,
                     Worker& worker) {
  NodeRecord& record = grown.records[id];
  const Split& primary = grown.tree[id].splits[0];
  if (record.has_surrogates) {
    count_routed_rows(problem, primary, grown.samples_of(id), record.surrogates);
  } else {
    record.surrogates = grower.surrogates().surrogates(grown.samples_of(id), primary, worker);
  }
}

}  // namespace

Fit fit(const Problem& problem, const Folds& folds, const Execution& execution) {
  const Execution sized = sized_for_folds(execution, problem, folds);
  PerWorker<Grower> growers(sized);

  Fit result;
  WholeTable whole(problem, sized);
  const double least_complexity = problem.control.cp * whole.risk;
  const auto fit_fold = [&](FoldParts<Row> parts, Worker& worker) {
    return fold_errors(whole, std::move(parts), growers.of(worker, whole.problem), worker);
  };
  const auto fit_all = [&](Worker& worker) {
    std::vector<Row> rows_to_route = uncounted_rows(problem);
    result.grown = growers.of(worker, whole.problem)
                       .grow(std::move(whole.samples), whole.screen.of_all_but({}), rows_to_route,
                             least_complexity, worker);
  };
  const std::vector<FoldErrors> errors = run_folds(folds, whole.rows, sized, fit_fold, fit_all);

  // Competitors and most surrogates are only reported, so they wait until it is known which nodes
  // survive. They use other scratch than growth did, which is given back first.
  growers = PerWorker<Grower>(sized);
  const Tree& tree = result.grown.tree;
  const std::vector<NodeId> nodes = tree.preorder();
  result.primaries.resize(tree.size());
  run_tasks(sized, 2 * nodes.size(), [&](std::size_t task, Worker& worker) {
    const NodeId id = nodes[task / 2];
    if (tree[id].is_leaf()) return;
    if (task % 2 == 0) {
      list_competitors(problem, result, id, growers.of(worker, whole.problem), worker);
    } else {
      list_surrogates(problem, result.grown, id, growers.of(worker, whole.problem), worker);
    }
  });

  result.steps = pruning_sequence(tree, result.grown.costs, least_complexity);
  if (folds.size > 0) result.errors = cross_validated_errors(result.steps, errors);
  return result;
}

void choose_subset_search(Span<const std::uint32_t> labels, Counts counts, SplitRules& rules) {
  Row row = 0;
  while (row < labels.size() && (labels[row] <= 1 || counts[row] == 0)) ++row;
  if (row < labels.size()) rules.search_subsets_fully();
}

void find_ends(const Problem& problem, const GrownTree& grown, Span<const NodeId> order,
               Span<int> ends) {
  std::vector<int> positions(grown.tree.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    positions[order[i]] = static_cast<int>(i + 1);
    // A node's samples are those of its children, followed by those that stop at it.
    const Node& node = grown.tree[order[i]];
    Samples ending = grown.samples_of(order[i]);
    for (std::uint32_t child = 0; child < node.n_children; ++child) {
      ending = ending.from(grown.records[node.first_child + child].n_samples);
    }
    for (const Sample& sample : ending) ends[sample.row] = positions[order[i]];
  }
  for (const Row row : uncounted_rows(problem)) {
    ends[row] = positions[grown.tree.route(problem.table, row)];
  }
}

}  // namespace coppice::cart
