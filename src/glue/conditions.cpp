#include "render/conditions.h"

#include <cmath>
#include <string>

#include "glue/tree.h"
#include "render/cut_digits.h"

namespace coppice::glue {
namespace {

double parse_as_r_does(const char* text) { return R_strtod(text, nullptr); }

// A cut that comes without a margin may not be moved at all.
double margin_at(const Rcpp::NumericVector& margins, R_xlen_t i) {
  return i < margins.size() ? margins[i] : 0;
}

}  // namespace
}  // namespace coppice::glue

// The condition that leads to each row of a node table. See branch_conditions() in R.
Rcpp::List cpp_branch_conditions(SEXP tree, SEXP table, const Rcpp::LogicalVector& takes_missing) {
  using namespace coppice;
  using glue::each;
  const glue::OrderedTree ordered = glue::read_tree(tree, glue::read_table(table));
  const std::vector<NodeId>& order = ordered.order;
  glue::require(static_cast<std::size_t>(takes_missing.size()) == order.size(), "takes_missing");
  std::vector<bool> takes_missing_by_id(order.size());
  for (R_xlen_t i = 0; i < takes_missing.size(); ++i) {
    takes_missing_by_id[order[i]] = takes_missing[i] == TRUE;
  }
  const std::vector<Condition> all = find_conditions(ordered.tree, order, takes_missing_by_id);

  Rcpp::List levels(order.size());
  for (R_xlen_t i = 0; i < levels.size(); ++i) {
    if (!all[order[i]].levels.empty()) levels[i] = all[order[i]].levels;
  }
  const auto from_one = [](NodeId id, std::size_t index) {
    return id == 0 ? NA_INTEGER : static_cast<int>(index + 1);
  };
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("variable") =
          each<int>(order, [&](NodeId id) { return from_one(id, all[id].variable); }),
      Named("split") = each<int>(order, [&](NodeId id) { return from_one(id, all[id].split); }),
      Named("lower") =
          each<double>(order, [&](NodeId id) { return all[id].lower.value_or(NA_REAL); }),
      Named("upper") =
          each<double>(order, [&](NodeId id) { return all[id].upper.value_or(NA_REAL); }),
      Named("has_bins") = each<bool>(order, [&](NodeId id) { return all[id].has_bins; }),
      Named("levels") = levels);
}

// Each cut with `digits` digits, or more where those would move it by its margin.
Rcpp::CharacterVector cpp_write_cuts(const Rcpp::NumericVector& cuts,
                                     const Rcpp::NumericVector& margins,
                                     const Rcpp::LogicalVector& is_threshold, int digits) {
  using namespace coppice;
  glue::require(is_threshold.size() == cuts.size(), "cuts");
  Rcpp::CharacterVector text(cuts.size(), NA_STRING);
  for (R_xlen_t i = 0; i < cuts.size(); ++i) {
    if (std::isnan(cuts[i])) continue;
    const std::string cut = write_cut(cuts[i], glue::margin_at(margins, i), is_threshold[i] == TRUE,
                                      digits, glue::parse_as_r_does);
    SET_STRING_ELT(text, i, Rf_mkChar(cut.c_str()));
  }
  return text;
}

// Whether each of `shown` may be written in place of its cut.
std::vector<bool> cpp_is_within_margin(const Rcpp::NumericVector& shown,
                                       const Rcpp::NumericVector& cuts,
                                       const Rcpp::NumericVector& margins) {
  using namespace coppice;
  glue::require(shown.size() == cuts.size(), "cuts");
  std::vector<bool> result(cuts.size());
  for (R_xlen_t i = 0; i < cuts.size(); ++i) {
    result[i] = is_within_margin(shown[i], cuts[i], glue::margin_at(margins, i));
  }
  return result;
}
