#include <algorithm>
#include <cmath>

#include "glue/folds.h"
#include "methods/mars/fit.h"
#include "methods/mars/logistic.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

// R keeps the pieces of all terms end to end, each with the number of its term.
Rcpp::List write_pieces(const std::vector<mars::Term>& terms) {
  std::vector<int> owners;
  std::vector<mars::Piece> pieces;
  for (std::size_t m = 0; m < terms.size(); ++m) {
    pieces.insert(pieces.end(), terms[m].begin(), terms[m].end());
    owners.resize(pieces.size(), static_cast<int>(m + 1));
  }
  return Rcpp::List::create(
      Named("term") = owners,
      Named("variable") = each<int>(pieces, [](const auto& p) { return p.variable + 1; }),
      Named("shape") =
          each<int>(pieces, [](const auto& p) { return static_cast<int>(p.shape) + 1; }),
      Named("knot") = each<double>(pieces, [](const auto& p) { return p.knot; }));
}

std::vector<mars::Term> read_terms(SEXP pieces, const Table& table) {
  const Span<const double> knots = reals(pieces, "knot");
  const std::size_t n = knots.size();
  const auto owners = indices(pieces, "term", n + 1, n);
  const auto variables = indices(pieces, "variable", table.columns.size(), n);
  const auto shapes = indices(pieces, "shape", static_cast<int>(mars::Shape::missing) + 1, n);
  std::vector<mars::Term> terms(1);
  for (std::size_t i = 0; i < n; ++i) {
    require(std::isfinite(knots[i]), "knot");
    if (owners[i] == terms.size()) terms.emplace_back();
    require(owners[i] > 0 && owners[i] + 1 == terms.size(), "term");
    terms.back().push_back({variables[i], static_cast<mars::Shape>(shapes[i]), knots[i]});
  }
  return terms;
}

struct MarsModel {
  mars::FilledTable data;
  std::vector<mars::Term> terms;
};

MarsModel read_mars(SEXP model, const Table& table) {
  return {{table, reals(model, "fill", table.columns.size())},
          read_terms(field(model, "pieces"), table)};
}

mars::Control read_mars_control(SEXP control) {
  return {count(control, "degree"),     count(control, "nk"),     count(control, "minspan"),
          count(control, "endspan"),    real(control, "penalty"), real(control, "thresh"),
          count(control, "cache_bytes")};
}

mars::Pruning read_pruning(SEXP control, std::size_t n_rows, Counts counts) {
  const Folds folds = read_folds(control, n_rows, counts);
  const mars::Criterion criterion = choice(control, "criterion", mars::Criterion::none);
  require(folds.size > 0 || criterion != mars::Criterion::cross_validation, "n_folds");
  return {criterion, std::max<std::size_t>(1, count(control, "nprune")), folds};
}

}  // namespace
}  // namespace coppice::glue

// `input$targets` is a matrix with a column for each response.
Rcpp::List cpp_mars(SEXP input, SEXP control, SEXP execution) {
  using namespace coppice;
  using Rcpp::Named;
  const Table table = glue::read_table(glue::field(input, "table"));
  const Span<const double> targets = glue::reals(input, "targets");
  glue::require(table.n_rows > 0 && !targets.empty() && targets.size() % table.n_rows == 0,
                "targets");
  const Weights weights = glue::read_weights(input, table.n_rows);
  const Counts counts = glue::read_counts(input, table.n_rows);
  for (Row row = 0; row < table.n_rows; ++row)
    glue::require(weights[row] == 0 || counts[row] > 0, "counts");
  const Execution how = glue::read_execution(execution);
  const mars::Inputs inputs = mars::prepare_inputs(table, weights, how);
  const mars::Problem problem{
      {table, inputs.fills}, inputs, targets, glue::read_mars_control(control)};
  const mars::Fit fit =
      mars::fit(problem, weights, counts, glue::read_pruning(control, table.n_rows, counts), how);
  return Rcpp::List::create(
      Named("pieces") = glue::write_pieces(fit.terms), Named("coefficients") = fit.coefficients,
      Named("importance") = fit.importance, Named("rss") = fit.rss, Named("gcv") = fit.gcv,
      Named("held_out") = fit.held_out, Named("stop") = static_cast<int>(fit.stop) + 1,
      Named("fill") = inputs.fills, Named("low") = inputs.lows, Named("high") = inputs.highs);
}

// `classes` holds the `labels` of the rows of `input`, from 1 to `n_classes`.
std::vector<double> cpp_mars_logistic(SEXP model, SEXP input, SEXP classes, SEXP execution) {
  using namespace coppice;
  const Table rows = glue::read_table(glue::field(input, "table"));
  const auto [data, terms] = glue::read_mars(model, rows);
  const std::size_t n_classes = glue::count(classes, "n_classes");
  glue::require(n_classes >= 2 && rows.n_rows > 0, "n_classes");
  return mars::fit_logistic(data, terms, glue::indices(classes, "labels", n_classes, rows.n_rows),
                            n_classes, glue::read_weights(input, rows.n_rows),
                            glue::read_execution(execution));
}

Rcpp::NumericMatrix cpp_mars_basis(SEXP model, SEXP table) {
  using namespace coppice;
  const Table rows = glue::read_table(table);
  const auto [data, terms] = glue::read_mars(model, rows);
  Rcpp::NumericMatrix basis = Rcpp::no_init(rows.n_rows, terms.size());
  mars::evaluate_basis(data, terms, basis.begin());
  return basis;
}

// The basis times the coefficients.
Rcpp::NumericMatrix cpp_mars_scores(SEXP model, SEXP table, SEXP execution) {
  using namespace coppice;
  const Table rows = glue::read_table(table);
  const auto [data, terms] = glue::read_mars(model, rows);
  const Span<const double> coefficients = glue::reals(model, "coefficients");
  glue::require(!coefficients.empty() && coefficients.size() % terms.size() == 0, "coefficients");
  Rcpp::NumericMatrix scores(rows.n_rows, coefficients.size() / terms.size());
  mars::add_scores(data, terms, coefficients, scores.begin(), glue::read_execution(execution));
  return scores;
}
