// Kass's (1980) merging of one predictor's categories, and the test of what is left.
#pragma once

#include <cstddef>
#include <vector>

#include "methods/multiway/chaid_significance.h"
#include "support/tasks.h"
#include "tree/search/branch_table.h"

namespace coppice::multiway {

struct MergeRules {
  double log_alpha_merge;
  double log_alpha_resplit;
  double min_cases;
  TailProbabilities tails;
};

// The categories are a table's branches. A floating one is the last, and may join any group.
struct Categories {
  const BranchTable& table;
  bool is_ordered;
  bool has_floating;
  double design_effect;  // see response_design_effect()
};

struct Merged {
  // The categories of each group. Groups are in the order of their first.
  std::vector<std::vector<std::size_t>> groups;
  // With Bonferroni's adjustment, and so perhaps above 0.
  double log_p;
  double log_multiplier = 0;  // that adjustment
};

// There must be two categories at least. One group means that they allow no split.
Merged merge_categories(const Categories& categories, const MergeRules& rules, Worker& worker);

}  // namespace coppice::multiway
