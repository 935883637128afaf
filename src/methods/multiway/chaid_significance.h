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
// the F test for numbers. Weights count as rows.
double log_p_value(BranchTable& table, const TailProbabilities& tails);

// The logarithms of the number of ways to put categories in so many groups: any way, keeping their
// order, or keeping the order of all but one.
double log_free_groupings(std::size_t n_categories, std::size_t n_groups);
double log_ordered_groupings(std::size_t n_categories, std::size_t n_groups);
double log_floating_groupings(std::size_t n_categories, std::size_t n_groups);

}  // namespace coppice::multiway
