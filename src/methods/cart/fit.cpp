#include "methods/cart/fit.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace coppice::cart {
namespace {

// 2^15 subsets for each node and variable still take under a millisecond.
constexpr std::size_t kMostLevelsToEnumerate = 16;

std::vector<Sample> samples_of(const Problem& problem, const std::vector<Row>& rows) {
  std::vector<Sample> samples;
  samples.reserve(rows.size());
  for (const Row row : rows) samples.push_back(problem.response.sample(row));
  return samples;
}

double weight_of(const Problem& problem, const std::vector<Row>& rows) {
  if (problem.weights.are_unit()) return static_cast<double>(rows.size());
  double weight = 0;
  for (const Row row : rows) weight += problem.weights[row];
  return weight;
}

double root_risk(const Problem& problem, Samples samples) {
  std::vector<double> outputs(problem.response.n_outputs());
  return problem.response.for_tree(samples)->summarise(samples, outputs.data());
}

FoldErrors grow_fold(const Problem& problem, FoldParts<Row> parts, double total_weight,
                     double least_complexity, Grower& grower, Worker& worker) {
  const double training_weight = weight_of(problem, parts.training);
  // With nothing to learn from, the fold can say nothing in favour of any split.
  if (training_weight == 0) return {1, {{-HUGE_VAL, HUGE_VAL, {HUGE_VAL, HUGE_VAL}, {}}}};

  const double share = training_weight / total_weight;
  // The samples replace the row numbers, whose memory is given back before the tree is grown.
  std::vector<Sample> training = samples_of(problem, std::exchange(parts.training, {}));
  std::vector<Row> rows_to_route = parts.held_out;
  const GrownTree grown =
      grower.grow(std::move(training), rows_to_route, least_complexity * share, worker);
  const auto loss = [&](Row row, NodeId id) {
    return grown.response->held_out_loss(row, grown.outputs_of(id)[0]);
  };
  return {share,
          hold_out(grown.tree, grown.costs, problem.table, parts.held_out, problem.weights, loss)};
}

void count_routed_rows(const Table& table, const Split& primary, Samples samples,
                       std::vector<ScoredSplit>& surrogates) {
  for (const Sample& sample : samples) {
    const auto places = [&](const Split& split) {
      return split.branch_for(table.columns[split.variable][sample.row]) != kNoBranch;
    };
    if (places(primary)) continue;
    const auto first = std::find_if(surrogates.begin(), surrogates.end(),
                                    [&](const ScoredSplit& other) { return places(other.split); });
    if (first != surrogates.end()) ++first->count;
  }
}

void list_competitors(Fit& fit, NodeId id, Grower& grower, Worker& worker) {
  const NodeRecord& record = fit.grown.records[id];
  const Split& primary = fit.grown.tree[id].splits[0];
  std::vector<ScoredSplit>& splits = fit.primaries[id];
  splits = grower.primaries().competitors(fit.grown.samples_of(id), primary.variable,
                                          record.least_gain, worker);
  splits.insert(splits.begin(), {primary, record.primary_score, 0, record.primary_count});
}

void list_surrogates(const Problem& problem, GrownTree& grown, NodeId id, Grower& grower,
                     Worker& worker) {
  NodeRecord& record = grown.records[id];
  const Split& primary = grown.tree[id].splits[0];
  if (record.has_surrogates) {
    count_routed_rows(problem.table, primary, grown.samples_of(id), record.surrogates);
  } else {
    record.surrogates = grower.surrogates().surrogates(grown.samples_of(id), primary, worker);
  }
}

}  // namespace

Fit fit(const Problem& problem, const Folds& folds, const Execution& execution) {
  const Execution sized = execution.sized_for(
      static_cast<double>(problem.table.n_rows * problem.ranks.size()) * (folds.size + 2.0));
  PerWorker<Grower> growers(sized);

  Fit result;
  // Rows of no weight are included, since they count towards a node's size, as they do in rpart.
  std::vector<Row> rows(problem.table.n_rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Sample> samples = samples_of(problem, rows);
  const double total_weight = weight_of(problem, rows);
  const double least_complexity = problem.control.cp * root_risk(problem, samples);
  const auto fit_fold = [&](FoldParts<Row> parts, Worker& worker) {
    return grow_fold(problem, std::move(parts), total_weight, least_complexity,
                     growers.of(worker, problem), worker);
  };
  const auto fit_all = [&](Worker& worker) {
    result.grown =
        growers.of(worker, problem).grow(std::move(samples), {}, least_complexity, worker);
  };
  const std::vector<FoldErrors> fold_errors = run_folds(folds, rows, sized, fit_fold, fit_all);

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
      list_competitors(result, id, growers.of(worker, problem), worker);
    } else {
      list_surrogates(problem, result.grown, id, growers.of(worker, problem), worker);
    }
  });

  result.steps = pruning_sequence(tree, result.grown.costs, least_complexity);
  if (folds.size > 0) result.errors = cross_validated_errors(result.steps, fold_errors);
  return result;
}

void choose_subset_search(Span<const std::uint32_t> labels, SplitRules& rules) {
  if (*std::max_element(labels.begin(), labels.end()) <= 1) return;
  rules.most_levels_to_enumerate = kMostLevelsToEnumerate;
  rules.polishes_subsets = true;
}

void find_ends(const GrownTree& grown, Span<const NodeId> order, Span<int> ends) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    // A node's samples are those of its children, followed by those that stop at it.
    const Node& node = grown.tree[order[i]];
    Samples ending = grown.samples_of(order[i]);
    for (std::uint32_t child = 0; child < node.n_children; ++child) {
      ending = ending.from(grown.records[node.first_child + child].n_samples);
    }
    for (const Sample& sample : ending) ends[sample.row] = static_cast<int>(i + 1);
  }
}

}  // namespace coppice::cart
