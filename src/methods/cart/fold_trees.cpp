#include "methods/cart/fold_trees.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace coppice::cart {
namespace {

std::vector<Row> counted_rows(const Problem& problem) {
  std::vector<Row> rows;
  rows.reserve(problem.table.n_rows);
  for (Row row = 0; row < problem.table.n_rows; ++row) {
    if (problem.counts[row] > 0) rows.push_back(row);
  }
  return rows;
}

double weight_of(const Problem& problem, const std::vector<Row>& rows) {
  if (problem.weights.are_unit()) return static_cast<double>(rows.size());
  double weight = 0;
  for (const Row row : rows) weight += problem.weights[row];
  return weight;
}

double root_risk(const Problem& problem, Samples samples) {
  std::vector<double> outputs(problem.response.n_outputs());
  return problem.response.for_tree(samples, problem.weights)->summarise(samples, outputs.data());
}

struct FoldTree {
  double share = 0;             // of the whole weight. If it is 0, no tree was grown.
  std::vector<double> weights;  // the fold's own, if there are counts. `grown` has a view of them.
  GrownTree grown;
};

// Uses up `parts.training`.
FoldTree grow_fold(const WholeTable& whole, FoldParts<Row>& parts, Grower& grower, Worker& worker) {
  const Problem& problem = whole.problem;
  FoldTree fold;
  const auto grow = [&](const Problem& own, Grower& own_grower) {
    fold.share = weight_of(own, parts.training) / whole.weight;
    if (fold.share == 0) return;
    // The samples replace the row numbers, whose memory is given back before the tree is grown.
    std::vector<Sample> training =
        own.response.samples(std::exchange(parts.training, {}), own.weights);
    std::vector<Row> rows_to_route = parts.held_out;
    // With counts, a row may be partly in the fold and partly outside it.
    Histogram histogram =
        own.counts.are_unit()
            ? whole.screen.of_all_but(own.response.samples(parts.held_out, own.weights))
            : whole.screen.of(training);
    fold.grown = own_grower.grow(std::move(training), std::move(histogram), rows_to_route,
                                 own.control.cp * whole.risk * fold.share, worker);
  };
  if (problem.counts.are_unit()) {
    grow(problem, grower);
    return fold;
  }
  fold.weights = parts.training_weights(problem.weights, problem.table.n_rows);
  Problem own = problem;
  own.weights = Weights(fold.weights.data());
  own.counts = Counts(parts.training_counts);
  Grower own_grower(own);
  grow(own, own_grower);
  return fold;
}

FoldPredictions predict_fold(const Table& table, const FoldTree& fold, FoldParts<Row> parts,
                             Span<const double> complexities, std::size_t n_outputs,
                             Worker& worker) {
  FoldPredictions result{std::move(parts.held_out), {}, {}};
  const Counts counts(parts.held_out_counts);
  for (const Row row : result.rows) result.counts.push_back(counts[row]);
  result.outputs.assign(result.rows.size() * complexities.size() * n_outputs, NAN);
  if (fold.share == 0) return result;

  double* next = result.outputs.data();
  std::vector<NodeId> path;
  for (const Row row : result.rows) {
    path.clear();
    fold.grown.tree.route(table, row, [&](NodeId id) { path.push_back(id); });
    for (const double complexity : complexities) {
      // Complexities never rise along a path.
      const NodeId end = *std::partition_point(path.begin(), path.end() - 1, [&](NodeId id) {
        return fold.grown.costs[id].complexity > complexity * fold.share;
      });
      next = std::copy_n(fold.grown.outputs_of(end), n_outputs, next);
    }
    worker.checkpoint(complexities.size() + path.size());
  }
  return result;
}

}  // namespace

WholeTable::WholeTable(const Problem& given, const Execution& execution)
    : rows(counted_rows(given)),
      samples(given.response.samples(rows, given.weights)),
      weight(weight_of(given, rows)),
      risk(root_risk(given, samples)),
      screen(given, samples, execution),
      problem(given) {
  problem.screen = &screen;
}

FoldErrors fold_errors(const WholeTable& whole, FoldParts<Row> parts, Grower& grower,
                       Worker& worker) {
  const Problem& problem = whole.problem;
  const FoldTree fold = grow_fold(whole, parts, grower, worker);
  // With nothing to learn from, the fold can say nothing in favour of any split.
  if (fold.share == 0) return {1, {{-HUGE_VAL, HUGE_VAL, {HUGE_VAL, HUGE_VAL}, {}}}};

  std::vector<double> own_weights;
  if (!problem.counts.are_unit()) {
    own_weights = parts.held_out_weights(problem.weights, problem.table.n_rows);
  }
  const Weights weights = own_weights.empty() ? problem.weights : Weights(own_weights.data());
  const GrownTree& grown = fold.grown;
  const auto loss = [&](Row row, NodeId id) {
    return grown.response->held_out_loss(row, grown.outputs_of(id));
  };
  return {fold.share,
          hold_out(grown.tree, grown.costs, problem.table, parts.held_out, weights, loss)};
}

std::vector<FoldPredictions> predict_held_out(const Problem& problem, const Folds& folds,
                                              Span<const double> cps, std::size_t n_outputs,
                                              const Execution& execution) {
  const Execution sized = sized_for_folds(execution, problem, folds);
  PerWorker<Grower> growers(sized);
  const WholeTable whole(problem, sized);
  std::vector<double> complexities;
  for (const double cp : cps) complexities.push_back(cp * whole.risk);
  return run_folds(folds, whole.rows, sized, [&](FoldParts<Row> parts, Worker& worker) {
    const FoldTree fold = grow_fold(whole, parts, growers.of(worker, whole.problem), worker);
    return predict_fold(problem.table, fold, std::move(parts), complexities, n_outputs, worker);
  });
}

Execution sized_for_folds(const Execution& execution, const Problem& problem, const Folds& folds) {
  return execution.sized_for(static_cast<double>(problem.table.n_rows * problem.ranks.size()) *
                             (folds.size + 2.0));
}

}  // namespace coppice::cart
