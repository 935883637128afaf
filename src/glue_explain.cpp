#include <optional>

#include "explain/permutation.h"
#include "explain/proximity.h"
#include "forest/unpack.h"
#include "glue_forest.h"

using namespace coppice;

// [[Rcpp::export(rng = false)]]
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
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_impurity_importance(SEXP trees, SEXP table, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const Table predictors = glue::read_table(table);
  // Each block of trees has its own sums, which are added up in order.
  constexpr std::size_t kTreesInBlock = 8;
  std::vector<std::vector<double>> sums((packed.trees.size() - 1) / kTreesInBlock + 1,
                                        std::vector<double>(predictors.columns.size()));
  run_blocks(glue::read_execution(execution), packed.trees.size(), kTreesInBlock,
             [&](std::size_t first, std::size_t end, Worker& worker) {
               for (std::size_t tree = first; tree < end; ++tree) {
                 forest::add_impurity_gains(forest::unpack(packed, tree, predictors),
                                            sums[first / kTreesInBlock]);
                 worker.checkpoint(packed.trees[tree].nodes.size());
               }
             });
  std::vector<double> means(predictors.columns.size());
  for (const std::vector<double>& block : sums) {
    for (std::size_t j = 0; j < means.size(); ++j) means[j] += block[j] / packed.trees.size();
  }
  return means;
}

// With `training`, which is then also the table, only out-of-bag rows count.
// [[Rcpp::export(rng = false)]]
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
