// The tree of least training loss within a depth.
#pragma once

#include <vector>

#include "methods/optimal/search.h"
#include "tree/tree.h"

namespace coppice::optimal {

// Costs here are shares of the root's loss.
struct Control {
  std::size_t max_depth;
  double min_bucket;
  double cp;
  // The cost of a tree that the caller has already. The search skips whatever costs more.
  double known_cost;
  Deadline deadline;
  std::size_t threads;
};

struct Fit {
  Tree tree;
  // By node: whether training rows that lack its parent's variable were sent to it.
  std::vector<bool> takes_missing{false};
  double cost = 1;
  // No tree of the splits that were searched costs less.
  double bound = 1;
  std::vector<Variable> ordered_factors;  // as in Orders
};

Fit fit(const Problem& problem, const Control& control, Worker& worker);

}  // namespace coppice::optimal
