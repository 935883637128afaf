// Boosting, as R/boost-run.R calls it.
#include <algorithm>
#include <cmath>

#include "glue/ensemble.h"
#include "glue/folds.h"
#include "methods/boost/fit.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

std::unique_ptr<boost::Loss> read_loss(SEXP loss) {
  SEXP name = field(loss, "name");
  require(TYPEOF(name) == STRSXP && Rf_xlength(name) == 1, "loss");
  const Span<const double> parameters = reals(loss, "parameters");
  std::unique_ptr<boost::Loss> made =
      boost::make_loss(CHAR(STRING_ELT(name, 0)), {parameters.begin(), parameters.end()});
  require(made != nullptr, "loss");
  return made;
}

const double* finite_reals(SEXP list, const char* name, std::size_t size) {
  const Span<const double> values = reals(list, name, size);
  require(std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }),
          name);
  return values.data();
}

// The same, or a null pointer if the field is NULL.
const double* finite_reals_or_null(SEXP list, const char* name, std::size_t size) {
  return Rf_isNull(field(list, name)) == TRUE ? nullptr : finite_reals(list, name, size);
}

boost::Response read_boost_response(SEXP training, std::size_t n_rows, const boost::Loss& loss) {
  const boost::Response response{n_rows,
                                 finite_reals(training, "values", n_rows),
                                 finite_reals_or_null(training, "offset", n_rows),
                                 Weights(finite_reals_or_null(training, "weights", n_rows)),
                                 read_counts(training, n_rows),
                                 finite_reals_or_null(training, "times", n_rows)};
  // A loss with several scores is of classes, unless it is of quantiles, which fit residuals.
  const bool has_labels = loss.width() > 1 && !loss.is_of_residuals();
  bool has_rows = false;
  bool is_sound = true;
  for (std::size_t row = 0; row < n_rows; ++row) {
    has_rows |= response.counts[row] > 0;
    is_sound &= response.weights[row] > 0;
    is_sound &= !has_labels || (response.values[row] >= 0 && response.values[row] < loss.width());
  }
  require(has_rows && is_sound, "training");
  return response;
}

boost::Settings read_settings(SEXP recipe, std::size_t n_variables) {
  const Span<const int> monotone = integers(recipe, "monotone", n_variables);
  boost::Settings settings{real(recipe, "learning_rate"),
                           std::min(count(recipe, "maxnodes"), boost::kMostLeaves),
                           count(recipe, "maxdepth"),
                           std::max(1.0, real(recipe, "minbucket")),
                           count(recipe, "mtry"),
                           real(recipe, "subsample"),
                           real(recipe, "l2"),
                           flag(recipe, "has_random_cuts"),
                           {monotone.begin(), monotone.end()}};
  require(settings.learning_rate > 0 && settings.learning_rate <= 1, "learning_rate");
  require(settings.subsample > 0 && settings.subsample <= 1, "subsample");
  require(settings.l2 >= 0, "l2");
  require(std::all_of(monotone.begin(), monotone.end(), [](int x) { return x >= -1 && x <= 1; }),
          "monotone");
  return settings;
}

// The rows are held out by `validation`, which has a count for each, or by the first `n_run` of the
// folds. `store` keeps the counts that the roles point to.
std::vector<boost::RowRoles> read_roles(SEXP plan, const boost::Response& response,
                                        std::vector<std::vector<double>>& store) {
  const std::size_t n_rows = response.n_rows;
  const Folds folds = read_folds(plan, n_rows, response.counts);
  if (folds.size == 0) return {{response.counts, finite_reals_or_null(plan, "validation", n_rows)}};
  const std::size_t n_run = count(plan, "n_run");
  require(n_run >= 1 && n_run <= folds.size, "n_run");
  const Weights counts(response.counts.data());
  const std::vector<Row> rows = rows_with_weight(n_rows, counts);
  std::vector<boost::RowRoles> roles;
  for (std::size_t fold = 0; fold < n_run; ++fold) {
    const FoldParts<Row> parts = folds.divide(rows, fold);
    const Counts fitted(store.emplace_back(parts.training_weights(counts, n_rows)));
    roles.push_back({fitted, store.emplace_back(parts.held_out_weights(counts, n_rows)).data()});
  }
  return roles;
}

Rcpp::List write_recipe_fit(boost::RecipeFit& fit, std::size_t n_rows, std::size_t width) {
  Rcpp::List sums;
  for (const AlignedArray<double>& own : fit.sums) {
    Rcpp::NumericVector matrix = new_matrix(n_rows, width);
    for (std::size_t k = 0; k < width; ++k) {
      std::copy_n(&own[k * boost::padded(n_rows)], n_rows, matrix.begin() + k * n_rows);
    }
    sums.push_back(matrix);
  }
  return Rcpp::List::create(Named("trees") = write_trees(fit.trees),
                            Named("n_rounds") = static_cast<int>(fit.n_rounds),
                            Named("fitted_losses") = fit.fitted_losses,
                            Named("held_out_losses") = fit.held_out_losses, Named("sums") = sums);
}

}  // namespace
}  // namespace coppice::glue

using namespace coppice;

// Gives what each recipe has fitted, and the two parts of the scores that they all start from.
Rcpp::List cpp_boost(SEXP training, SEXP plan, SEXP execution) {
  const Table table = glue::read_table(glue::field(training, "table"));
  const std::size_t n_rows = table.n_rows;
  const boost::Predictors predictors =
      table.sparse ? boost::Predictors{{n_rows, {}}, *table.sparse} : boost::Predictors{table, {}};
  glue::require(predictors.size() <= ensemble::PackedNode::kMostVariables, "table");
  const std::unique_ptr<boost::Loss> loss = glue::read_loss(glue::field(plan, "loss"));
  const boost::Response response = glue::read_boost_response(training, n_rows, *loss);

  std::vector<std::vector<double>> counts;
  boost::Plan wanted{{},
                     glue::read_roles(plan, response, counts),
                     std::clamp<std::size_t>(glue::count(plan, "bins"), 2, boost::kMostValueBins),
                     glue::count(plan, "most_rounds"),
                     static_cast<std::uint32_t>(glue::count(plan, "seed")),
                     glue::count(plan, "first_round"),
                     glue::finite_reals_or_null(plan, "sums", n_rows * loss->width())};
  for (SEXP recipe : Rcpp::List(glue::field(plan, "recipes"))) {
    wanted.recipes.push_back(glue::read_settings(recipe, predictors.size()));
  }
  glue::require(!wanted.recipes.empty() && wanted.most_rounds > 0, "recipes");

  const boost::Objective objective(response, *loss);
  std::vector<boost::RecipeFit> fits =
      boost::fit(predictors, objective, wanted, glue::read_execution(execution));
  Rcpp::List written(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    written[i] = glue::write_recipe_fit(fits[i], n_rows, loss->width());
  }
  return Rcpp::List::create(Rcpp::Named("recipes") = written,
                            Rcpp::Named("centre") = objective.centre,
                            Rcpp::Named("start") = objective.start);
}

// Each row's loss at its `scores`, and for each score the negative gradient and the Hessian.
Rcpp::List cpp_boost_loss(SEXP loss, SEXP rows) {
  const std::unique_ptr<boost::Loss> own = glue::read_loss(loss);
  const std::size_t width = own->width();
  const Span<const double> values = glue::reals(rows, "values");
  const std::size_t n_rows = values.size();
  const Span<const double> scores = glue::reals(rows, "scores", n_rows * width);
  Rcpp::NumericVector losses(static_cast<R_xlen_t>(n_rows));
  Rcpp::NumericVector gradients = glue::new_matrix(n_rows, width);
  Rcpp::NumericVector hessians = glue::new_matrix(n_rows, width);
  boost::Block y{}, block_losses;
  std::vector<boost::Block> block_scores(width), block_gradients(width), block_hessians(width);
  for (std::size_t first = 0; first < n_rows; first += boost::kBlockSize) {
    const std::size_t size = std::min(boost::kBlockSize, n_rows - first);
    std::copy_n(&values[first], size, y.begin());
    for (std::size_t k = 0; k < width; ++k) {
      std::copy_n(&scores[k * n_rows + first], size, block_scores[k].begin());
    }
    own->evaluate(y.data(), block_scores.data(), block_losses, block_gradients.data(),
                  block_hessians.data());
    std::copy_n(block_losses.begin(), size, losses.begin() + first);
    for (std::size_t k = 0; k < width; ++k) {
      std::copy_n(block_gradients[k].begin(), size, gradients.begin() + k * n_rows + first);
      std::copy_n(block_hessians[k].begin(), size, hessians.begin() + k * n_rows + first);
    }
  }
  return Rcpp::List::create(Rcpp::Named("losses") = losses, Rcpp::Named("gradients") = gradients,
                            Rcpp::Named("hessians") = hessians);
}

// The Cox `loss` of all the rows at their `scores`, and each row's cumulative baseline hazard.
Rcpp::List cpp_cox_loss(SEXP rows) {
  const Span<const double> scores = glue::reals(rows, "scores");
  const std::size_t n_rows = scores.size();
  const boost::RiskSets sets(glue::finite_reals(rows, "times", n_rows),
                             glue::finite_reals(rows, "values", n_rows), n_rows);
  const std::vector<double> risks = glue::each<double>(scores, vector_exp);
  std::vector<double> hazards(n_rows);
  const double loss = sets.evaluate(scores.data(), risks.data(), glue::read_weights(rows, n_rows),
                                    Weights(), hazards.data());
  return Rcpp::List::create(Rcpp::Named("loss") = loss, Rcpp::Named("hazards") = hazards);
}
