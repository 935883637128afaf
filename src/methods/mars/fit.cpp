#include "methods/mars/fit.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "methods/mars/backward.h"

namespace coppice::mars {
namespace {

// Calls visit(submodel) from all the terms down to the intercept.
template <class Visit>
void walk_back(const ForwardModel& grown, Worker& worker, Visit visit) {
  for (Submodel model(grown);; model.drop(model.least_useful())) {
    visit(model);
    if (model.terms().size() == 1) return;
    worker.checkpoint(model.terms().size() * model.terms().size());
  }
}

// The weighted sum of squared errors on `rows`, for the submodel of each size.
std::vector<double> held_out_errors(const Problem& problem, const ForwardModel& grown,
                                    Weights weights, const std::vector<Row>& rows, Worker& worker) {
  std::vector<std::vector<double>> basis;
  for (const Term& term : grown.terms) {
    std::vector<double> all(problem.n_rows(), 1.0);
    problem.data.multiply(term, 0, all);
    basis.emplace_back();
    for (const Row row : rows) basis.back().push_back(all[row]);
  }
  std::vector<double> errors(grown.terms.size());
  walk_back(grown, worker, [&](const Submodel& model) {
    const std::vector<double> coefficients = model.coefficients();
    const double* coefficient = coefficients.data();
    for (std::size_t k = 0; k < problem.n_responses(); ++k) {
      std::vector<double> scores(rows.size());
      for (const std::size_t term : model.terms()) {
        for (std::size_t i = 0; i < rows.size(); ++i) scores[i] += *coefficient * basis[term][i];
        ++coefficient;
      }
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double error = problem.responses[k * problem.n_rows() + rows[i]] - scores[i];
        errors[model.terms().size() - 1] += weights[rows[i]] * error * error;
      }
    }
    worker.checkpoint(rows.size() * coefficients.size());
  });
  return errors;
}

// A fold that grew fewer terms stands in with all that it has.
std::vector<double> sum_folds(const std::vector<std::vector<double>>& errors, std::size_t n_sizes) {
  std::vector<double> sums(n_sizes);
  for (const std::vector<double>& fold : errors) {
    if (fold.empty()) continue;
    for (std::size_t i = 0; i < n_sizes; ++i) sums[i] += fold[std::min(i, fold.size() - 1)];
  }
  return sums;
}

std::size_t choose_size(const Fit& fit, const Pruning& pruning) {
  const std::size_t most = std::min(pruning.most_terms, fit.rss.size());
  if (pruning.criterion == Criterion::none) return most;
  const std::vector<double>& errors = pruning.criterion == Criterion::gcv ? fit.gcv : fit.held_out;
  return std::min_element(errors.begin(), errors.begin() + most) - errors.begin() + 1;
}

double rise_without(Variable variable, const ForwardModel& grown, const Submodel& model) {
  const auto uses_it = [variable](const Piece& piece) { return piece.variable == variable; };
  std::optional<Submodel> reduced;
  for (std::size_t m = model.terms().size(); m-- > 1;) {
    const Term& term = grown.terms[model.terms()[m]];
    if (std::none_of(term.begin(), term.end(), uses_it)) continue;
    if (!reduced) reduced = model;
    reduced->drop(m);
  }
  return reduced ? reduced->rss() - model.rss() : 0;
}

Fit prune(const Problem& problem, const ForwardModel& grown, const Pruning& pruning,
          const std::vector<std::vector<double>>& fold_errors, Worker& worker) {
  Fit result;
  result.stop = grown.stop;
  result.rss.resize(grown.terms.size());
  result.gcv.resize(grown.terms.size());
  if (pruning.folds.size > 0) result.held_out = sum_folds(fold_errors, grown.terms.size());
  walk_back(grown, worker, [&](const Submodel& model) {
    const std::size_t size = model.terms().size();
    result.rss[size - 1] = model.rss();
    result.gcv[size - 1] = gcv(model.rss(), size, grown.n_rows, problem.control.penalty);
  });
  const std::size_t size = choose_size(result, pruning);
  walk_back(grown, worker, [&](const Submodel& model) {
    if (model.terms().size() != size) return;
    for (const std::size_t term : model.terms()) result.terms.push_back(grown.terms[term]);
    result.coefficients = model.coefficients();
    for (Variable j = 0; j < problem.data.table.columns.size(); ++j) {
      result.importance.push_back(rise_without(j, grown, model));
    }
  });
  return result;
}

}  // namespace

Fit fit(const Problem& problem, Weights weights, Counts counts, const Pruning& pruning,
        const Execution& execution) {
  const std::size_t n_fits = pruning.folds.size + 1;
  std::atomic<std::size_t> n_terms{0};
  const Execution outer = execution.reporting(n_terms, n_fits * problem.most_terms());
  // The forward pass reads whole columns, so a row is left out by giving it no weight. The fit to
  // all the rows has the threads to itself if there are no folds.
  const auto grow_on = [&](const std::vector<double>& own_weights, Counts own_counts,
                           Worker& worker) {
    return grow_terms(problem, own_weights, own_counts,
                      worker.nested(n_fits == 1 ? execution.threads : 1), [&] {
                        ++n_terms;
                        worker.check();
                      });
  };
  const std::vector<Row> rows = rows_with_weight(problem.n_rows(), weights);
  if (rows.empty()) return {};
  const auto fit_fold = [&](const FoldParts<Row>& parts, Worker& worker) {
    if (parts.training.empty()) return std::vector<double>();
    const ForwardModel grown = grow_on(parts.training_weights(weights, problem.n_rows()),
                                       Counts(parts.training_counts), worker);
    const std::vector<double> held_out = parts.held_out_weights(weights, problem.n_rows());
    return held_out_errors(problem, grown, Weights(held_out.data()), parts.held_out, worker);
  };
  std::optional<ForwardModel> whole;
  const auto fit_all = [&](Worker& worker) {
    std::vector<double> all(problem.n_rows());
    for (const Row row : rows) all[row] = weights[row];
    whole = grow_on(all, counts, worker);
  };
  const auto fold_errors = run_folds(pruning.folds, rows, outer, fit_fold, fit_all);
  Fit result;
  run_tasks(outer, 1, [&](std::size_t, Worker& worker) {
    result = prune(problem, *whole, pruning, fold_errors, worker);
  });
  return result;
}

}  // namespace coppice::mars
