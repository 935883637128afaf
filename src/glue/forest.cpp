// Growing a forest, and what only a forest has: out-of-bag predictions, bags, quantiles, standard
// errors and survival curves.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "glue/bags.h"
#include "glue/ensemble.h"
#include "methods/forest/grower.h"
#include "methods/forest/out_of_bag.h"
#include "methods/forest/quantiles.h"
#include "methods/forest/standard_errors.h"
#include "methods/forest/survival.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

struct ForestData {
  BaggedRows rows;
  forest::Response response;
};

template <class Value, class Test>
Span<const Value> checked(Span<const Value> values, Test is_valid) {
  require(std::all_of(values.begin(), values.end(), is_valid), "y");
  return values;
}

void read_survival_times(SEXP training, forest::Response& response) {
  const std::size_t n_rows = response.values.size();
  response.risk_weights = reals(training, "risk_weights");
  const Span<const int> reached = integers(training, "n_times_reached", n_rows);
  for (std::size_t row = 0; row < n_rows; ++row) {
    const double status = response.values[row];
    require((status == 0 || status == 1) && reached[row] >= status &&
                static_cast<std::size_t>(reached[row]) <= response.risk_weights.size(),
            "y");
  }
  response.n_times_reached = reached;
  response.row_order.resize(n_rows);
  std::iota(response.row_order.begin(), response.row_order.end(), 0);
  std::stable_sort(response.row_order.begin(), response.row_order.end(),
                   [&](Row a, Row b) { return reached[a] < reached[b]; });
}

// `training` is from training_set() in R.
ForestData read_forest_data(SEXP training, SEXP trees) {
  using forest::Outcome;
  const Outcome outcome = choice(training, "outcome", Outcome::survival);
  const Span<const double> ratios = reals(trees, "class_ratios");
  require(ratios.empty() == (outcome != Outcome::classes), "class_ratios");
  const std::size_t n_responses =
      outcome == Outcome::multivariate ? std::max<std::size_t>(count(training, "width"), 1) : 1;
  BaggedRows rows = read_bagged_rows(training, ratios.size(), n_responses);
  forest::Response response{outcome, rows.values, rows.weights, rows.plan.counts, ratios};
  response.n_responses = n_responses;
  const std::size_t size = rows.values.size();
  if (outcome == Outcome::rates) {
    response.exposures = checked(reals(training, "exposures", size),
                                 [](double x) { return x > 0 && std::isfinite(x); });
  } else if (outcome == Outcome::multivariate) {
    response.standardised =
        checked(reals(training, "standardised", size), [](double x) { return std::isfinite(x); });
  } else if (outcome == Outcome::survival) {
    read_survival_times(training, response);
  }
  return {std::move(rows), std::move(response)};
}

// It has no scale, since each row is predicted from its own number of out-of-bag trees.
ensemble::Ensemble view_forest(SEXP trees, const forest::Response& response) {
  const Span<const double> ratios = response.class_ratios;
  ensemble::Ensemble forest = view_trees(trees, response.width(), !ratios.empty());
  if (!ratios.empty()) {
    forest.link = {ensemble::LinkKind::normalise, {ratios.begin(), ratios.end()}};
  }
  return forest;
}

// The scores of the first trees are given for each of `stages`, and then those of all the trees.
Rcpp::List write_out_of_bag(const ensemble::Ensemble& forest, const ForestData& data,
                            const ensemble::OutOfBag& out_of_bag, std::vector<int> stages,
                            const Execution& execution) {
  stages.push_back(static_cast<int>(forest.trees.size()));
  require(stages[0] > 0 && std::adjacent_find(stages.begin(), stages.end(),
                                              std::greater_equal<>()) == stages.end(),
          "stages");
  Rcpp::NumericVector scores = new_matrix(data.rows.table.n_rows, forest.width * stages.size());
  Rcpp::IntegerVector n_votes(static_cast<R_xlen_t>(data.rows.table.n_rows));
  const std::vector<double> errors =
      forest::predict_out_of_bag(forest, data.rows.table, data.response, out_of_bag,
                                 {stages, scores.begin(), n_votes.begin()}, execution);
  return Rcpp::List::create(Named("scores") = scores, Named("n_votes") = n_votes,
                            Named("errors") = errors);
}

// The rows of a new `table` or, if that is NULL, the training rows out of bag.
struct PredictedRows {
  bool is_out_of_bag;
  Table table;
};
PredictedRows read_predicted_rows(SEXP table, const ForestData& data) {
  const bool is_out_of_bag = Rf_isNull(table) == TRUE;
  return {is_out_of_bag, is_out_of_bag ? data.rows.table : read_table(table)};
}

// Gives a matrix that write(rows, cells) fills. `wanted` has a `table`, and the `n_event_times` of
// the forest. With `sampling` too, the table is the training table, and is predicted out of bag.
template <class Write>
Rcpp::NumericVector write_curves(SEXP trees, SEXP wanted, std::size_t n_columns,
                                 const Execution& execution, Write write) {
  const Table table = read_table(field(wanted, "table"));
  const ensemble::Ensemble packed = view_trees(trees, 1, false);
  std::optional<ensemble::OutOfBag> out_of_bag;
  if (SEXP sampling = field(wanted, "sampling"); Rf_isNull(sampling) == FALSE) {
    out_of_bag.emplace(read_plan(sampling, table.n_rows), read_seeds(trees, packed.trees.size()),
                       execution);
  }
  Rcpp::NumericVector matrix = new_matrix(table.n_rows, n_columns);
  write(forest::CurveRows{packed, count(wanted, "n_event_times"), table,
                          out_of_bag ? &*out_of_bag : nullptr},
        matrix.begin());
  return matrix;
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

// `wanted` has the class ratios, and a seed for each tree that is to be grown.
Rcpp::List cpp_grow_forest(SEXP training, SEXP wanted, SEXP control, std::vector<int> stages,
                           SEXP execution) {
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
      glue::flag(control, "has_random_cuts"),
      glue::integers(control, "monotone", data.rows.table.columns.size()),
      glue::choice(control, "way", ScanWay::bound)};

  ensemble::OutOfBag out_of_bag(seeds.size(), data.rows.table.n_rows);
  std::vector<ensemble::GrownTree> grown = forest::grow_trees(
      data.rows.table, data.response, data.rows.plan, settings, seeds, out_of_bag, how);
  const Rcpp::List trees = glue::write_trees(grown);
  const ensemble::Ensemble packed = glue::view_forest(trees, data.response);
  const Rcpp::List judged =
      glue::write_out_of_bag(packed, data, out_of_bag, std::move(stages), how);
  return Rcpp::List::create(Rcpp::Named("trees") = trees, Rcpp::Named("out_of_bag") = judged);
}

Rcpp::List cpp_forest_out_of_bag(SEXP trees, SEXP training, std::vector<int> stages,
                                 SEXP execution) {
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const ensemble::Ensemble packed = glue::view_forest(trees, data.response);
  const Execution how = glue::read_execution(execution);
  const ensemble::OutOfBag out_of_bag(data.rows.plan, glue::read_seeds(trees, packed.trees.size()),
                                      how);
  return glue::write_out_of_bag(packed, data, out_of_bag, std::move(stages), how);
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
  glue::require(data.response.outcome == forest::Outcome::numbers, "outcome");
  const auto [is_out_of_bag, predictors] = glue::read_predicted_rows(table, data);
  const Execution how = glue::read_execution(execution);
  const forest::QuantileForest distributions(packed, data.rows.table, data.response, data.rows.plan,
                                             glue::read_seeds(trees, packed.trees.size()), how);
  const forest::QuantileLevels levels = calibrates ? distributions.calibrate(probabilities, how)
                                                   : forest::QuantileLevels{probabilities, {}};
  Rcpp::NumericVector quantiles = glue::new_matrix(predictors.n_rows, probabilities.size());
  distributions.predict(predictors, is_out_of_bag, levels, quantiles.begin(), how);
  return quantiles;
}

// Training rows that share one of the `units`, from 1, have their votes added up. `variances` has a
// row for each unit, and a column for each output.
Rcpp::NumericVector cpp_forest_standard_errors(SEXP trees, SEXP training, SEXP table, SEXP noise,
                                               SEXP execution) {
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const ensemble::Ensemble packed = glue::view_forest(trees, data.response);
  const auto [is_out_of_bag, predictors] = glue::read_predicted_rows(table, data);
  const Execution how = glue::read_execution(execution);
  const Span<const double> variances = glue::reals(noise, "variances");
  const std::vector<Rank> units =
      glue::indices(noise, "units", variances.size() / packed.width, data.rows.table.n_rows);
  const forest::Neighbourhoods neighbourhoods(
      packed, data.rows.table, data.response, data.rows.plan,
      glue::read_seeds(trees, packed.trees.size()), units, how);
  Rcpp::NumericVector errors = glue::new_matrix(predictors.n_rows, packed.width);
  forest::predict_standard_errors(neighbourhoods, variances, packed.width, predictors,
                                  is_out_of_bag, errors.begin(), how);
  return errors;
}

// These two are predict_survival() and find_crossings(), for the rows that write_curves() takes.
Rcpp::NumericVector cpp_forest_survival(SEXP trees, SEXP wanted,
                                        const std::vector<int>& n_times_reached, SEXP execution) {
  const Execution how = glue::read_execution(execution);
  return glue::write_curves(trees, wanted, n_times_reached.size(), how,
                            [&](const forest::CurveRows& rows, double* cells) {
                              forest::predict_survival(rows, n_times_reached, cells, how);
                            });
}

Rcpp::NumericVector cpp_forest_crossings(SEXP trees, SEXP wanted, const std::vector<double>& levels,
                                         SEXP execution) {
  const Execution how = glue::read_execution(execution);
  return glue::write_curves(trees, wanted, levels.size(), how,
                            [&](const forest::CurveRows& rows, double* cells) {
                              forest::find_crossings(rows, levels, cells, how);
                            });
}

// Rows, from one, drawn with replacement by the core's generator.
std::vector<int> cpp_draw_rows(int n_rows, int seed, int stream) {
  glue::require(n_rows > 0, "n_rows");
  Random random(seed, ~static_cast<std::uint64_t>(stream));
  std::vector<int> rows(n_rows);
  for (int& row : rows) row = static_cast<int>(random.below(n_rows)) + 1;
  return rows;
}
