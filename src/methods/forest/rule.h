// All that a forest's grower needs to know of a kind of outcome: how a node's rows are presented to
// the search for a split, and what a leaf holds.
#pragma once

#include <cmath>
#include <memory>

#include "ensemble/packed.h"
#include "methods/forest/problem.h"

namespace coppice::forest {

// Some rows of a bag, with weights that are looked up by row.
struct WeightedRows {
  Rows rows;
  const double* weights;
};

// What monotone constraints leave open to the leaves under a node.
struct Bounds {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
};

// Each thread has its own, so it may keep working memory.
class Rule {
 public:
  virtual ~Rule() = default;

  // Sets the criterion, and whatever else of the search depends on the outcome.
  virtual void choose_criterion(SplitRules& /*rules*/) const {}

  // Whether the rows' responses differ, so that a split could gain anything.
  virtual bool varies(Rows rows) const = 0;

  // Writes a sample for each row.
  virtual void relabel(WeightedRows node, Sample* samples) = 0;

  // For outcomes that can be constrained, the number that Bounds apply to.
  virtual double estimate(WeightedRows /*node*/) const { return 0; }

  // Adds a leaf's values to the tree, and returns its weight.
  virtual double add_leaf(WeightedRows node, Bounds bounds, ensemble::GrownTree& tree) = 0;
};

std::unique_ptr<Rule> make_rule(const Response& response);

}  // namespace coppice::forest
