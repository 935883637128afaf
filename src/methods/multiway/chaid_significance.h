// The tests by which CHAID compares groups of rows.
#pragma once

#include <cstddef>
#include <functional>

#include "tree/search/branch_table.h"

namespace coppice::multiway {

// The logarithms of upper tail probabilities. They are called on the calling thread.
struct TailProbabilities {
  std::function<double(double statistic, double df)> chi_square;
  std::function<double(double statistic, double df1, double df2)> f;
};

// The log p-value for a difference among a table's branches: by Pearson's test for classes, and by
// the F test for numbers. With relative weights, the table is first scaled to its effective sizes.
double log_p_value(BranchTable& table, double design_effect, const TailProbabilities& tails);

// Effective sizes are right if the weights have nothing to do with the response. This is the factor
// by which the variance of a weighted mean or share of these samples exceeds what such a size
// implies, as when a rare class has the heavy weights (Rao and Scott, 1981).
double response_design_effect(Samples samples, std::size_t n_classes, const Cases& cases);

// The logarithms of the number of ways to put categories in so many groups: any way, keeping their
// order, or keeping the order of all but one.
double log_free_groupings(std::size_t n_categories, std::size_t n_groups);
double log_ordered_groupings(std::size_t n_categories, std::size_t n_groups);
double log_floating_groupings(std::size_t n_categories, std::size_t n_groups);

}  // namespace coppice::multiway
