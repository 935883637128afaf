// What each branch of a tree asks of a row, and the digits with which to write it.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <utility>

#include "glue/glue.h"

namespace coppice::glue {
namespace {

constexpr int kMostDigits = 17;

// For the row of the node table that it leads to.
struct Condition {
  int variable = NA_INTEGER;
  int split = NA_INTEGER;
  double lower = NA_REAL;
  double upper = NA_REAL;
  bool has_bins = false;
  std::vector<int> levels;
};

void add_bin(const Split& split, std::size_t bin, Condition& condition) {
  if (split.cuts.empty()) {
    condition.levels.push_back(static_cast<int>(bin + 1));
  } else {
    if (!condition.has_bins && bin > 0) condition.lower = split.cuts[bin - 1];
    condition.upper = bin < split.cuts.size() ? split.cuts[bin] : NA_REAL;
  }
  condition.has_bins = true;
}

std::vector<Condition> find_conditions(const OrderedTree& ordered) {
  const std::vector<std::size_t> rows = ordered.rows();
  std::vector<Condition> conditions(rows.size());
  std::size_t n_earlier_splits = 0;
  for (const NodeId id : ordered.order) {
    const Node& node = ordered.tree[id];
    if (node.splits.empty()) continue;
    const Split& split = node.splits[0];
    for (NodeId child = node.first_child; child < node.first_child + node.n_children; ++child) {
      conditions[rows[child]].variable = static_cast<int>(split.variable + 1);
      conditions[rows[child]].split = static_cast<int>(n_earlier_splits + 1);
    }
    for (std::size_t bin = 0; bin < split.branches.size(); ++bin) {
      const Branch branch = split.branches[bin];
      if (branch != kNoBranch) add_bin(split, bin, conditions[rows[node.first_child + branch]]);
    }
    n_earlier_splits += node.splits.size();
  }
  return conditions;
}

// A split may give a side to every level, even those turned away above.
void keep_reachable_levels(std::vector<Condition>& conditions, Span<const int> parents,
                           const Rcpp::LogicalVector& takes_missing) {
  for (std::size_t row = 1; row < conditions.size(); ++row) {
    Condition& own = conditions[row];
    if (own.levels.size() < 2) continue;
    int above = parents[row] - 1;
    while (above > 0 && conditions[above].variable != own.variable) above = parents[above] - 1;
    if (above == 0 || takes_missing[above] == TRUE) continue;
    const std::vector<int>& arriving = conditions[above].levels;
    std::vector<int> both;
    std::set_intersection(own.levels.begin(), own.levels.end(), arriving.begin(), arriving.end(),
                          std::back_inserter(both));
    own.levels = std::move(both);
  }
}

// A shown cut may equal the least value above the true one, but not the greatest below it. The
// slack allows for the rounding of the margin itself.
bool is_within(double shown, double cut, double margin) {
  return shown == cut || std::abs(shown - cut) < margin * (1 - 1e-6);
}

SEXP write_cut(double cut, double margin, bool is_threshold, int least_digits) {
  if (std::isnan(cut)) return NA_STRING;
  if (std::isinf(cut)) return Rf_mkChar(cut > 0 ? "Inf" : "-Inf");
  std::array<char, 32> text{};
  for (int digits = std::min(least_digits, kMostDigits); digits <= kMostDigits; ++digits) {
    const auto write = [&](double value) {
      static_cast<void>(std::snprintf(text.data(), text.size(), "%.*g", digits, value));
      return R_strtod(text.data(), nullptr);
    };
    double shown = write(cut);
    // A threshold may be a training value, so it is only ever rounded up.
    if (is_threshold && shown < cut) {
      shown = write(shown + std::pow(10, std::floor(std::log10(std::abs(cut))) + 1 - digits));
    }
    if (is_within(shown, cut, margin) && (!is_threshold || shown >= cut)) break;
  }
  return Rf_mkChar(text.data());
}

}  // namespace
}  // namespace coppice::glue

// See branch_conditions() in R.
Rcpp::List cpp_branch_conditions(SEXP tree, SEXP table, const Rcpp::LogicalVector& takes_missing) {
  using namespace coppice::glue;
  std::vector<Condition> all = find_conditions(read_tree(tree, read_table(table)));
  require(static_cast<std::size_t>(takes_missing.size()) == all.size(), "takes_missing");
  keep_reachable_levels(all, integers(tree, "parent"), takes_missing);
  Rcpp::List levels(all.size());
  for (R_xlen_t i = 0; i < levels.size(); ++i) {
    if (!all[i].levels.empty()) levels[i] = all[i].levels;
  }
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("variable") = each<int>(all, [](const Condition& x) { return x.variable; }),
      Named("split") = each<int>(all, [](const Condition& x) { return x.split; }),
      Named("lower") = each<double>(all, [](const Condition& x) { return x.lower; }),
      Named("upper") = each<double>(all, [](const Condition& x) { return x.upper; }),
      Named("has_bins") = each<bool>(all, [](const Condition& x) { return x.has_bins; }),
      Named("levels") = levels);
}

// Each cut with `digits` digits, or more where those would move it by its margin.
Rcpp::CharacterVector cpp_write_cuts(const Rcpp::NumericVector& cuts,
                                     const Rcpp::NumericVector& margins,
                                     const Rcpp::LogicalVector& is_threshold, int digits) {
  using namespace coppice::glue;
  require(is_threshold.size() == cuts.size(), "cuts");
  Rcpp::CharacterVector text(cuts.size());
  for (R_xlen_t i = 0; i < cuts.size(); ++i) {
    const double margin = i < margins.size() ? margins[i] : 0;
    SET_STRING_ELT(text, i, write_cut(cuts[i], margin, is_threshold[i] == TRUE, digits));
  }
  return text;
}
