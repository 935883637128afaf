#include "methods/multiway/chaid_significance.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tree/summaries.h"

namespace coppice::multiway {
namespace {

// A sum of squares below this share of the raw one is rounding error.
constexpr double kRoundingShare = 1e-13;

double log_sum(double a, double b) {
  const double larger = std::max(a, b);
  return std::isinf(larger) ? larger : larger + std::log1p(std::exp(-std::abs(a - b)));
}

double log_choose(std::size_t n, std::size_t k) {
  if (k > n) return -HUGE_VAL;
  double sum = 0;
  for (std::size_t i = 0; i < k; ++i) sum += std::log(static_cast<double>(n - i) / (k - i));
  return sum;
}

double log_p_of_classes(BranchTable& table, const TailProbabilities& tails) {
  double n_classes = 0;
  for (std::size_t k = 0; k < table.width(); ++k) {
    std::size_t branch = 0;
    while (branch < table.n_branches() && table.cell(branch)[k] <= 0) ++branch;
    n_classes += branch < table.n_branches();
  }
  if (n_classes < 2) return 0;
  const SplitScores scores = table.score(CriterionKind::chi_square, MissingScoring::discount);
  if (scores.gain <= kRoundingShare * scores.weight) return 0;
  return tails.chi_square(scores.gain,
                          (n_classes - 1) * static_cast<double>(table.n_branches() - 1));
}

double log_p_of_numbers(BranchTable& table, const TailProbabilities& tails) {
  const SplitScores scores = table.score(CriterionKind::squared_error, MissingScoring::discount);
  double rounding = 0;
  for (std::size_t i = 0; i < table.n_branches(); ++i)
    rounding += kRoundingShare * table.cell(i)[2];
  const double within = scores.before - scores.gain;
  const auto df1 = static_cast<double>(table.n_branches() - 1);
  const double df2 = scores.weight - df1 - 1;
  if (scores.gain <= rounding || df2 <= 0) return 0;
  return within <= rounding ? -HUGE_VAL : tails.f(scores.gain / df1 / (within / df2), df1, df2);
}

}  // namespace

double response_design_effect(Samples samples, std::size_t n_classes, const Cases& cases) {
  if (!cases.is_weighted()) return 1;
  std::vector<double> class_weights(n_classes);
  const NodeSummary node = summarise(samples, class_weights);
  // Each case's part in the test's statistic is averaged by squared weight, and by weight.
  double by_squares = 0;
  double by_weight = 0;
  double squares = 0;
  for (const Sample& sample : samples) {
    const double deviation = sample.value - node.value;
    const double part =
        n_classes > 0 ? node.weight / class_weights[sample.label] - 1 : deviation * deviation;
    by_squares += cases.squared_weight(sample) * part;
    by_weight += sample.weight * part;
    squares += cases.squared_weight(sample);
  }
  const double effect = (by_squares / squares) / (by_weight / node.weight);
  return std::isnormal(effect) ? effect : 1;
}

double log_p_value(BranchTable& table, double design_effect, const TailProbabilities& tails) {
  table.scale_to_effective_sizes(design_effect);
  return table.is_classes() ? log_p_of_classes(table, tails) : log_p_of_numbers(table, tails);
}

// Stirling's numbers of the second kind, by S(n, k) = k S(n - 1, k) + S(n - 1, k - 1).
double log_free_groupings(std::size_t n_categories, std::size_t n_groups) {
  std::vector<double> row(n_groups + 1, -HUGE_VAL);
  row[1] = 0;
  for (std::size_t n = 2; n <= n_categories; ++n) {
    for (std::size_t k = std::min(n, n_groups); k > 1; --k) {
      row[k] = log_sum(std::log(static_cast<double>(k)) + row[k], row[k - 1]);
    }
  }
  return row[n_groups];
}

double log_ordered_groupings(std::size_t n_categories, std::size_t n_groups) {
  return log_choose(n_categories - 1, n_groups - 1);
}

// The floating category stands alone, or joins one of the groups.
double log_floating_groupings(std::size_t n_categories, std::size_t n_groups) {
  return log_sum(
      log_ordered_groupings(n_categories - 1, n_groups - 1),
      std::log(static_cast<double>(n_groups)) + log_ordered_groupings(n_categories - 1, n_groups));
}

}  // namespace coppice::multiway
