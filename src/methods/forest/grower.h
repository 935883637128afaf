#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/ranks.h"
#include "ensemble/ensemble.h"
#include "ensemble/sampling.h"
#include "split/splitter.h"

namespace coppice::forest {

struct Response {
  Span<const double> values;  // numbers, or classes from 0
  Weights weights;            // of one copy of each row
  Counts counts;
  std::size_t n_classes;  // 0 for numbers
  Span<const double> class_ratios;

  double total_weight(std::size_t row) const { return counts[row] * weights[row]; }
};

struct Control {
  std::size_t n_tried;  // variables at each node
  double most_unsplit;  // a node with no more draws than this is a leaf
  double min_rows;      // distinct rows in a leaf
  std::size_t max_depth;
  std::size_t max_leaves;
  std::size_t most_untested_levels;  // as in SplitRules
  ScanWay way;
};

// Grows a tree for each seed, and records its bag in `out_of_bag`.
std::vector<ensemble::GrownTree> grow_trees(const Table& table, const Response& response,
                                            const ensemble::SamplingPlan& plan,
                                            const Control& control,
                                            Span<const ensemble::TreeSeed> seeds,
                                            ensemble::OutOfBag& out_of_bag,
                                            const Execution& execution);

}  // namespace coppice::forest
