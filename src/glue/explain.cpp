#include <optional>
#include <utility>

#include "ensemble/unpack.h"
#include "explain/dependence.h"
#include "explain/permutation.h"
#include "explain/proximity.h"
#include "explain/shap.h"
#include "explain/waves.h"
#include "glue/forest.h"

using namespace coppice;

namespace {

forest::Grid read_grid(SEXP grid, const Table& table) {
  const std::vector<Variable> variables = glue::indices(grid, "variables", table.columns.size());
  glue::require(variables.size() == 1 || variables.size() == 2, "variables");
  const Span<const int> sizes = glue::integers(grid, "sizes", variables.size());
  glue::Pieces<double> values(glue::reals(grid, "values"), "values");
  forest::Grid result;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    result.axes.push_back({variables[i], values.take(sizes[i])});
  }
  glue::require(result.n_points() > 0, "sizes");
  return result;
}

// `nodes` is a node table with a column of `outputs` for each class.
WeightedTree read_weighted_tree(SEXP nodes, const Table& table, std::size_t n_outputs) {
  glue::OrderedTree ordered = glue::read_tree(nodes, table);
  const std::size_t n_nodes = ordered.order.size();
  const Span<const double> weights = glue::reals(nodes, "weight", n_nodes);
  const Span<const double> outputs = glue::reals(nodes, "outputs", n_nodes * n_outputs);
  WeightedTree result{std::move(ordered.tree), std::vector<double>(n_nodes),
                      std::vector<double>(outputs.size()), glue::flag(nodes, "spreads")};
  for (std::size_t i = 0; i < n_nodes; ++i) {
    const NodeId id = ordered.order[i];
    glue::require(result.tree[id].is_leaf() == result.tree[id].splits.empty(), "n_splits");
    glue::require(weights[i] >= 0, "weight");
    result.weights[id] = weights[i];
    for (std::size_t k = 0; k < n_outputs; ++k) {
      result.outputs[id * n_outputs + k] = outputs[k * n_nodes + i];
    }
  }
  return result;
}

Rcpp::List write_shap_values(const Ensemble& ensemble, const Table& table, SEXP execution) {
  Rcpp::NumericVector values(
      static_cast<R_xlen_t>(table.n_rows * table.columns.size() * ensemble.n_outputs));
  const std::vector<double> baseline =
      add_shap_values(ensemble, table, values.begin(), glue::read_execution(execution));
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("baseline") = baseline);
}

}  // namespace

Rcpp::List cpp_permutation_importance(SEXP trees, SEXP training, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const forest::PermutationImportance importance = forest::permutation_importance(
      packed, data.table, data.response, data.plan, glue::read_seeds(trees, packed.trees.size()),
      glue::read_execution(execution));
  return Rcpp::List::create(Rcpp::Named("means") = importance.means,
                            Rcpp::Named("standard_errors") = importance.standard_errors);
}

// `table` tells the kinds of the columns, and needs no rows.
std::vector<double> cpp_impurity_importance(SEXP trees, SEXP table, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const Table predictors = glue::read_table(table);
  const auto n_trees = static_cast<double>(packed.trees.size());
  std::vector<double> means(predictors.columns.size());
  for_each_tree(
      glue::read_execution(execution), packed.trees.size(), means.size(),
      [&](std::size_t tree, Span<double> gains, Worker& /*worker*/) {
        forest::add_impurity_gains(forest::unpack(packed, tree, predictors), gains);
      },
      [&](std::size_t variable, double gain) { means[variable] += gain / n_trees; });
  return means;
}

// With `training`, which is then also the table, only out-of-bag rows count.
Rcpp::NumericMatrix cpp_proximity(SEXP trees, SEXP table, SEXP training, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const Table predictors = glue::read_table(table);
  const Execution how = glue::read_execution(execution);
  std::optional<forest::OutOfBag> out_of_bag;
  if (!Rf_isNull(training)) {
    const glue::ForestData data = glue::read_forest_data(training, trees);
    glue::require(predictors.n_rows <= data.table.n_rows, "table");
    out_of_bag.emplace(data.plan, glue::read_seeds(trees, packed.trees.size()), how);
  }
  const auto n_rows = static_cast<int>(predictors.n_rows);
  Rcpp::NumericMatrix matrix(Rcpp::no_init(n_rows, n_rows));
  forest::proximity(packed, predictors, out_of_bag ? &*out_of_bag : nullptr, matrix.begin(), how);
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

std::vector<double> cpp_mean_dependence(SEXP trees, SEXP table, SEXP grid, SEXP execution) {
  const Table predictors = glue::read_table(table);
  return forest::mean_dependence(glue::read_forest(trees), predictors, read_grid(grid, predictors),
                                 glue::read_execution(execution));
}

Rcpp::NumericVector cpp_individual_dependence(SEXP trees, SEXP table, SEXP grid, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const Table predictors = glue::read_table(table);
  const forest::Grid points = read_grid(grid, predictors);
  Rcpp::NumericVector curves(
      static_cast<R_xlen_t>(points.n_points() * packed.n_outputs() * predictors.n_rows));
  forest::add_individual_dependence(packed, predictors, points, curves.begin(),
                                    glue::read_execution(execution));
  return curves;
}

Rcpp::List cpp_tree_shap(SEXP nodes, SEXP table, int n_outputs, SEXP execution) {
  glue::require(n_outputs > 0, "outputs");
  const Table predictors = glue::read_table(table);
  const WeightedTree tree = read_weighted_tree(nodes, predictors, n_outputs);
  const auto only_tree = [&](std::size_t /*index*/) { return WeightedTree(tree); };
  return write_shap_values({1, static_cast<std::size_t>(n_outputs), only_tree}, predictors,
                           execution);
}

// Explains the first `n_outputs` of the mean class shares, before any priors.
Rcpp::List cpp_forest_shap(SEXP trees, SEXP table, int n_outputs, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  glue::require(n_outputs > 0 && static_cast<std::size_t>(n_outputs) <= packed.n_outputs(),
                "trees");
  const Table predictors = glue::read_table(table);
  const auto tree_at = [&](std::size_t index) {
    forest::UnpackedTree one = forest::unpack(packed, index, predictors);
    return WeightedTree{std::move(one.tree), std::move(one.weights), std::move(one.outputs)};
  };
  return write_shap_values({packed.trees.size(), static_cast<std::size_t>(n_outputs), tree_at},
                           predictors, execution);
}
