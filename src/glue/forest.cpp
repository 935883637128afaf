// Growing a forest, and what only a forest has: out-of-bag predictions, bags and quantiles.
#include <algorithm>
#include <cmath>

#include "glue/ensemble.h"
#include "methods/forest/out_of_bag.h"
#include "methods/forest/quantiles.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

struct ForestData {
  BaggedRows rows;
  forest::Response response;
};

ForestData read_forest_data(SEXP training, SEXP trees) {
  const Span<const double> ratios = reals(trees, "class_ratios");
  BaggedRows rows = read_bagged_rows(training, ratios.size());
  const forest::Response response{rows.values, rows.weights, rows.plan.counts, ratios.size(),
                                  ratios};
  return {std::move(rows), response};
}

// It has no scale, since each row is predicted from its own number of out-of-bag trees.
ensemble::Ensemble view_forest(SEXP trees, const forest::Response& response) {
  const Span<const double> ratios = response.class_ratios;
  if (ratios.empty()) return view_trees(trees, 1, false);
  ensemble::Ensemble forest = view_trees(trees, ratios.size(), true);
  forest.link = {ensemble::LinkKind::normalise, {ratios.begin(), ratios.end()}};
  return forest;
}

Rcpp::List write_out_of_bag(const ensemble::Ensemble& forest, const ForestData& data,
                            const ensemble::OutOfBag& out_of_bag, const Execution& execution) {
  Rcpp::NumericVector scores = new_matrix(data.rows.table.n_rows, forest.width);
  Rcpp::IntegerVector n_votes(static_cast<R_xlen_t>(data.rows.table.n_rows));
  const std::vector<double> errors =
      forest::predict_out_of_bag(forest, data.rows.table, data.response, out_of_bag, scores.begin(),
                                 n_votes.begin(), execution);
  return Rcpp::List::create(Named("scores") = scores, Named("n_votes") = n_votes,
                            Named("errors") = errors);
}

template <class Matrix>
Matrix write_bags(const ensemble::SamplingPlan& plan, Span<const ensemble::TreeSeed> seeds) {
  Matrix draws(Rcpp::no_init(static_cast<int>(plan.n_rows), static_cast<int>(seeds.size())));
  auto next = draws.begin();
  ensemble::Bag bag;
  for (const ensemble::TreeSeed seed : seeds) {
    Random random = seed.random();
    bag.draw(plan, random);
    for (std::size_t row = 0; row < plan.n_rows; ++row) {
      *next++ = static_cast<typename Matrix::stored_type>(bag[row]);
    }
    Rcpp::checkUserInterrupt();
  }
  return draws;
}

// A limit on a number of rows, which with counts may be too large for an integer.
double row_limit(SEXP control, const char* name) { return std::max(real(control, name), 1.0); }

}  // namespace
}  // namespace coppice::glue

using namespace coppice;

// `wanted` has the trees' seeds and the class ratios, and gets the rest of them here.
Rcpp::List cpp_grow_forest(SEXP training, SEXP wanted, SEXP control, SEXP execution) {
  const glue::ForestData data = glue::read_forest_data(training, wanted);
  const std::vector<ensemble::TreeSeed> seeds = glue::read_seeds(wanted);
  const Execution how = glue::read_execution(execution);
  const forest::Control settings{
      std::min(glue::count(control, "mtry"), data.rows.table.columns.size()),
      glue::row_limit(control, "nodesize"),
      glue::row_limit(control, "minbucket"),
      glue::count(control, "maxdepth"),
      glue::count(control, "maxnodes"),
      glue::count(control, "most_untested_levels"),
      glue::choice(control, "way", ScanWay::bound)};

  ensemble::OutOfBag out_of_bag(seeds.size(), data.rows.table.n_rows);
  std::vector<ensemble::GrownTree> grown = forest::grow_trees(
      data.rows.table, data.response, data.rows.plan, settings, seeds, out_of_bag, how);
  const Rcpp::List trees = glue::write_trees(grown);
  const ensemble::Ensemble packed = glue::view_forest(trees, data.response);
  return Rcpp::List::create(
      Rcpp::Named("trees") = trees,
      Rcpp::Named("out_of_bag") = glue::write_out_of_bag(packed, data, out_of_bag, how));
}

Rcpp::List cpp_forest_out_of_bag(SEXP trees, SEXP training, SEXP execution) {
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const ensemble::Ensemble packed = glue::view_forest(trees, data.response);
  const Execution how = glue::read_execution(execution);
  const ensemble::OutOfBag out_of_bag(data.rows.plan, glue::read_seeds(trees, packed.trees.size()),
                                      how);
  return glue::write_out_of_bag(packed, data, out_of_bag, how);
}

// How often each row was drawn for each tree. With counts, that may be too many for an integer.
SEXP cpp_forest_bags(SEXP trees, SEXP sampling, int n_rows) {
  glue::require(n_rows > 0, "n_rows");
  const ensemble::SamplingPlan plan = glue::read_plan(sampling, n_rows);
  const std::vector<ensemble::TreeSeed> seeds = glue::read_seeds(trees);
  if (plan.counts.are_unit()) return glue::write_bags<Rcpp::IntegerMatrix>(plan, seeds);
  return glue::write_bags<Rcpp::NumericMatrix>(plan, seeds);
}

// `probabilities` ascend. Without a `table`, the training rows get their out-of-bag quantiles.
Rcpp::NumericVector cpp_forest_quantiles(SEXP trees, SEXP training, SEXP table,
                                         std::vector<double> probabilities, bool calibrates,
                                         SEXP execution) {
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const ensemble::Ensemble packed = glue::view_forest(trees, data.response);
  const bool is_out_of_bag = Rf_isNull(table) == TRUE;
  const Table predictors = is_out_of_bag ? data.rows.table : glue::read_table(table);
  const Execution how = glue::read_execution(execution);
  const forest::QuantileForest distributions(packed, data.rows.table, data.response, data.rows.plan,
                                             glue::read_seeds(trees, packed.trees.size()), how);
  const forest::QuantileLevels levels = calibrates ? distributions.calibrate(probabilities, how)
                                                   : forest::QuantileLevels{probabilities, {}};
  Rcpp::NumericVector quantiles = glue::new_matrix(predictors.n_rows, probabilities.size());
  distributions.predict(predictors, is_out_of_bag, levels, quantiles.begin(), how);
  return quantiles;
}

// Rows, from one, drawn with replacement by the core's generator.
std::vector<int> cpp_draw_rows(int n_rows, int seed, int stream) {
  glue::require(n_rows > 0, "n_rows");
  Random random(seed, ~static_cast<std::uint64_t>(stream));
  std::vector<int> rows(n_rows);
  for (int& row : rows) row = static_cast<int>(random.below(n_rows)) + 1;
  return rows;
}
