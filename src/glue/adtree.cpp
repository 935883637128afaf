#include <cmath>

#include "glue/folds.h"
#include "methods/adtree/fit.h"

namespace coppice::glue {
namespace {

Rcpp::List write_rules(const std::vector<adtree::Rule>& rules) {
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("parent") = each<int>(rules, [](const auto& r) { return r.parent; }),
      Named("variable") = each<int>(rules, [](const auto& r) { return r.test.variable + 1; }),
      Named("cut") = each<double>(rules, [](const auto& r) { return r.test.cut; }),
      Named("margin") = each<double>(rules, [](const auto& r) { return r.test.margin; }),
      Named("yes") = each<double>(rules, [](const auto& r) { return r.values[0]; }),
      Named("no") = each<double>(rules, [](const auto& r) { return r.values[1]; }));
}

adtree::Model read_adtree(SEXP fit, const Table& table) {
  SEXP rules = field(fit, "rules");
  const Span<const int> parents = integers(rules, "parent");
  const std::size_t n_rules = parents.size();
  const std::vector<Variable> variables = indices(rules, "variable", table.columns.size(), n_rules);
  const Span<const double> cuts = reals(rules, "cut", n_rules);
  const Span<const double> yes = reals(rules, "yes", n_rules);
  const Span<const double> no = reals(rules, "no", n_rules);
  adtree::Model model{real(fit, "root"), {}, {}};
  for (std::size_t r = 0; r < n_rules; ++r) {
    require(parents[r] >= 0 && static_cast<std::size_t>(parents[r]) <= 2 * r, "parent");
    require(!std::isnan(cuts[r]) && std::isfinite(yes[r] + no[r]), "rules");
    const adtree::Test test{variables[r], table.columns[variables[r]].is_nominal(), cuts[r]};
    model.rules.push_back({static_cast<std::uint32_t>(parents[r]), test, {yes[r], no[r], 0}});
  }
  return model;
}

}  // namespace
}  // namespace coppice::glue

Rcpp::List cpp_adtree(SEXP input, SEXP response, SEXP control, SEXP execution) {
  using namespace coppice;
  const glue::Training training = glue::read_training(input, response);
  glue::require(training.n_classes == 2, "n_classes");
  const Table& table = training.table;
  const Counts counts = training.cases.counts;
  const Folds folds = glue::read_folds(control, table.n_rows, counts);
  const Execution how = glue::read_execution(execution);
  const RankedTable ranks = rank_table(table, how);
  const adtree::Problem problem{table, ranks, training.samples, counts,
                                glue::choice(control, "way", ScanWay::bound)};

  const auto [model, n_iterations, errors] =
      adtree::fit(problem, folds, glue::count(control, "iterations"), how);
  return Rcpp::List::create(
      Rcpp::Named("root") = model.root, Rcpp::Named("rules") = glue::write_rules(model.rules),
      Rcpp::Named("n") = std::vector<double>(model.n_rows.begin(), model.n_rows.end()),
      Rcpp::Named("iterations") = static_cast<int>(n_iterations), Rcpp::Named("cv_error") = errors);
}

// Each row's score or, `by_rule`, the columns of a matrix: the root's part, then each rule's.
Rcpp::NumericVector cpp_adtree_scores(SEXP fit, SEXP table, bool by_rule, SEXP execution) {
  using namespace coppice;
  const Table predictors = glue::read_table(table);
  const adtree::Model model = glue::read_adtree(fit, predictors);
  const std::size_t n_columns = by_rule ? model.rules.size() + 1 : 1;
  Rcpp::NumericVector result(static_cast<R_xlen_t>(predictors.n_rows * n_columns));
  adtree::add_scores(model, predictors, by_rule, result.begin(), glue::read_execution(execution));
  return result;
}
