#include <algorithm>
#include <cmath>
#include <optional>

#include "explain/dependence.h"
#include "explain/impurity.h"
#include "explain/permutation.h"
#include "explain/proximity.h"
#include "explain/shap.h"
#include "glue/bags.h"
#include "glue/ensemble.h"

using namespace coppice;

namespace {

ensemble::Grid read_grid(SEXP grid, const Table& table) {
  const std::vector<Variable> variables = glue::indices(grid, "variables", table.columns.size());
  glue::require(variables.size() == 1 || variables.size() == 2, "variables");
  const Span<const int> sizes = glue::integers(grid, "sizes", variables.size());
  glue::Pieces<double> all_values(glue::reals(grid, "values"), "values");
  ensemble::Grid result;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Column& x = table.columns[variables[i]];
    const Span<const double> values = all_values.take(sizes[i]);
    const auto is_code = [&](double value) {
      return std::isnan(value) || (value >= 1 && value <= x.n_levels());
    };
    glue::require(x.scale() == Scale::numeric || std::all_of(values.begin(), values.end(), is_code),
                  "values");
    result.axes.push_back({variables[i], values});
  }
  glue::require(result.n_points() > 0, "sizes");
  return result;
}

// The number of the model's classes, or 0 if it predicts numbers.
std::size_t count_classes(SEXP model) {
  return glue::flag(model, "classifies") ? glue::count(model, "width") : 0;
}

std::vector<ensemble::TreeSeed> seeds_of(SEXP model, const ensemble::Ensemble& trees) {
  return glue::read_seeds(glue::field(model, "trees"), trees.trees.size());
}

}  // namespace

// For an ensemble whose trees were grown on bags of the rows in `training`.
Rcpp::List cpp_permutation_importance(SEXP model, SEXP training, SEXP execution) {
  const std::size_t n_classes = count_classes(model);
  const glue::BaggedRows rows = glue::read_bagged_rows(training, n_classes);
  const glue::EnsembleFromR trees(model, rows.table);
  const ensemble::PermutationImportance importance = ensemble::permutation_importance(
      trees, rows.table, {rows.values, rows.weights, n_classes}, rows.plan, seeds_of(model, trees),
      glue::read_execution(execution));
  return Rcpp::List::create(Rcpp::Named("means") = importance.means,
                            Rcpp::Named("standard_errors") = importance.standard_errors);
}

// `table` tells the kinds of the columns, and needs no rows.
std::vector<double> cpp_impurity_importance(SEXP model, SEXP table, SEXP execution) {
  const Table predictors = glue::read_table(table);
  return ensemble::impurity_importance(glue::EnsembleFromR(model, predictors),
                                       predictors.columns.size(), glue::read_execution(execution));
}

// With `training`, which is then also the table, only out-of-bag rows count.
Rcpp::NumericMatrix cpp_proximity(SEXP model, SEXP table, SEXP training, SEXP execution) {
  const Table predictors = glue::read_table(table);
  const glue::EnsembleFromR trees(model, predictors);
  const Execution how = glue::read_execution(execution);
  std::optional<ensemble::OutOfBag> out_of_bag;
  if (!Rf_isNull(training)) {
    const std::size_t n_bagged = glue::read_table(glue::field(training, "table")).n_rows;
    glue::require(predictors.n_rows <= n_bagged, "table");
    out_of_bag.emplace(glue::read_plan(glue::field(training, "sampling"), n_bagged),
                       seeds_of(model, trees), how);
  }
  const auto n_rows = static_cast<int>(predictors.n_rows);
  Rcpp::NumericMatrix matrix(Rcpp::no_init(n_rows, n_rows));
  ensemble::proximity(trees, predictors, out_of_bag ? &*out_of_bag : nullptr, matrix.begin(), how);
  return matrix;
}

// For each column of a square matrix, the sum of squares over the rows of its own group.
std::vector<double> cpp_group_squares(const Rcpp::NumericMatrix& near,
                                      const std::vector<int>& groups) {
  const std::size_t n = groups.size();
  glue::require(static_cast<std::size_t>(near.size()) == n * n, "classes");
  std::vector<double> sums(n);
  for (std::size_t j = 0; j < n; ++j) {
    const double* const column = near.begin() + j * n;
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) sum += (groups[i] == groups[j]) * column[i] * column[i];
    sums[j] = sum;
  }
  return sums;
}

// The mean prediction at each point of the grid, before the link is applied.
std::vector<double> cpp_mean_dependence(SEXP model, SEXP rows, SEXP grid, SEXP execution) {
  const Table predictors = glue::read_table(glue::field(rows, "table"));
  return ensemble::mean_dependence(glue::EnsembleFromR(model, predictors), predictors,
                                   glue::read_weights(rows, predictors.n_rows),
                                   read_grid(grid, predictors), glue::read_execution(execution));
}

Rcpp::NumericVector cpp_individual_dependence(SEXP model, SEXP table, SEXP grid, SEXP execution) {
  const Table predictors = glue::read_table(table);
  const glue::EnsembleFromR trees(model, predictors);
  const ensemble::Grid points = read_grid(grid, predictors);
  Rcpp::NumericVector curves(
      static_cast<R_xlen_t>(points.n_points() * trees.width * predictors.n_rows));
  ensemble::individual_dependence(trees, predictors, points, curves.begin(),
                                  glue::read_execution(execution));
  return curves;
}

// Explains the first `n_outputs`, before the link.
Rcpp::List cpp_shap(SEXP model, SEXP table, int n_outputs, SEXP execution) {
  const Table predictors = glue::read_table(table);
  const glue::EnsembleFromR trees(model, predictors);
  glue::require(n_outputs > 0 && static_cast<std::size_t>(n_outputs) <= trees.width, "width");
  Rcpp::NumericVector values(
      static_cast<R_xlen_t>(predictors.n_rows * predictors.columns.size() * n_outputs));
  const std::vector<double> baseline = ensemble::add_shap_values(
      trees, n_outputs, predictors, values.begin(), glue::read_execution(execution));
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("baseline") = baseline);
}
