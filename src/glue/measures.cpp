// The figures of accuracy that compare pairs of rows.
#include <algorithm>
#include <cmath>

#include "explain/concordance.h"
#include "explain/ranking.h"
#include "glue/glue.h"

using namespace coppice;

// See ranking_areas() in R.
Rcpp::List cpp_ranking_areas(SEXP rows) {
  const Span<const double> scores = glue::reals(rows, "scores");
  const std::size_t n_rows = scores.size();
  const std::size_t n_folds = glue::count(rows, "n_folds");
  const std::vector<std::uint32_t> descending = glue::indices(rows, "descending", n_rows, n_rows);
  const std::vector<std::uint32_t> folds = glue::indices(rows, "folds", n_folds, n_rows);
  const RankedRows ranked{scores,
                          glue::reals(rows, "weights", n_rows),
                          glue::integers(rows, "is_positive", n_rows),
                          descending,
                          folds,
                          n_folds};
  using Rcpp::Named;
  const auto write = [](const Area& area) {
    return Rcpp::List::create(Named("value") = area.value, Named("influence") = area.influence);
  };
  return Rcpp::List::create(Named("auc") = write(roc_area(ranked)),
                            Named("pr_auc") = write(precision_recall_area(ranked)));
}

// See survival_pairs() in R.
Rcpp::List cpp_survival_pairs(SEXP rows) {
  const std::size_t n_rows = glue::reals(rows, "time").size();
  const auto read = [&](const char* name) {
    const Span<const double> values = glue::reals(rows, name, n_rows);
    const auto is_missing = [](double value) { return std::isnan(value); };
    glue::require(std::none_of(values.begin(), values.end(), is_missing), name);
    return values;
  };
  const SurvivalPairs pairs = count_survival_pairs(
      {read("start"), read("time"), read("status"), read("risk"), read("weights")});
  return Rcpp::List::create(Rcpp::Named("all") = pairs.all,
                            Rcpp::Named("concordant") = pairs.concordant);
}
