#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "support/tasks.h"
#include "tree/tree.h"

namespace coppice {

// A tree with each node's training weight, and what a row that ends there is given.
struct WeightedTree {
  Tree tree;
  std::vector<double> weights;
  std::vector<double> outputs;  // a node's lie side by side
  // Whether a row that a node cannot place goes down every branch, or else stops.
  bool spreads = false;
};

// Trees whose outputs are averaged. They are made on demand, since a forest's would not all fit.
struct Ensemble {
  std::size_t n_trees;
  std::size_t n_outputs;  // the first this many are explained
  std::function<WeightedTree(std::size_t)> tree;
};

// Adds path-dependent SHAP values (Lundberg and others, 2020) to `values`, which has a matrix of
// rows by variables for each output. Returns the outputs when no variable is known.
std::vector<double> add_shap_values(const Ensemble& ensemble, const Table& table, double* values,
                                    const Execution& execution);

}  // namespace coppice
