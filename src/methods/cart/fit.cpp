#include "methods/cart/fit.h"

#include <algorithm>
#include <utility>

namespace coppice::cart {
namespace {

std::vector<Sample> all_samples(const Problem& problem) {
  std::vector<Sample> samples;
  samples.reserve(problem.table.n_rows);
  for (Row row = 0; row < problem.table.n_rows; ++row) {
    samples.push_back(problem.response.sample(row));
  }
  return samples;
}

double root_risk(const Problem& problem, Samples samples) {
  std::vector<double> outputs(problem.response.n_outputs());
  return problem.response.for_tree(samples)->summarise(samples, outputs.data());
}

FoldErrors grow_fold(const Problem& problem, Span<const std::uint32_t> fold_of_row,
                     std::size_t fold, double least_complexity, Grower& grower, Worker& worker) {
  std::vector<Sample> training;
  training.reserve(fold_of_row.size());
  std::vector<Row> held_out;
  double weight = 0;
  double training_weight = 0;
  for (Row row = 0; row < fold_of_row.size(); ++row) {
    weight += problem.weights[row];
    if (fold_of_row[row] == fold) {
      held_out.push_back(row);
    } else {
      training.push_back(problem.response.sample(row));
      training_weight += problem.weights[row];
    }
  }
  // With nothing to learn from, the fold can say nothing in favour of any split.
  if (training_weight == 0) return {1, {{-HUGE_VAL, HUGE_VAL, {HUGE_VAL, HUGE_VAL}, {}}}};

  const double share = training_weight / weight;
  std::vector<Row> rows_to_route = held_out;
  const GrownTree grown =
      grower.grow(std::move(training), rows_to_route, least_complexity * share, worker);
  const auto loss = [&](Row row, NodeId id) {
    return grown.response->held_out_loss(row, grown.outputs_of(id)[0]);
  };
  return {share, hold_out(grown.tree, grown.costs, problem.table, held_out, problem.weights, loss)};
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

Fit fit(const Problem& problem, Span<const std::uint32_t> fold_of_row, std::size_t n_folds,
        const Execution& execution) {
  const Execution sized = execution.sized_for(
      static_cast<double>(problem.table.n_rows * problem.ranks.size()) * (n_folds + 2.0));
  PerWorker<Grower> growers(sized);

  Fit result;
  std::vector<Sample> samples = all_samples(problem);
  const double least_complexity = problem.control.cp * root_risk(problem, samples);
  std::vector<FoldErrors> folds(n_folds);
  run_tasks(sized, n_folds + 1, [&](std::size_t task, Worker& worker) {
    Grower& grower = growers.of(worker, problem);
    if (task == 0) {
      result.grown = grower.grow(std::move(samples), {}, least_complexity, worker);
    } else {
      folds[task - 1] = grow_fold(problem, fold_of_row, task - 1, least_complexity, grower, worker);
    }
  });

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
  if (n_folds > 0) result.errors = cross_validated_errors(result.steps, folds);
  return result;
}

}  // namespace coppice::cart
