// Reads the rows that a forest was grown on, and how each tree's bag was drawn from them.
#pragma once

#include <cstddef>
#include <vector>

#include "ensemble/sampling.h"
#include "glue/glue.h"

namespace coppice::glue {

// The seeds of trees that were grown on bags, and how those were drawn from `n_rows` rows.
std::vector<ensemble::TreeSeed> read_seeds(SEXP trees, std::size_t n_trees = kAnySize);
ensemble::SamplingPlan read_plan(SEXP sampling, std::size_t n_rows);

// The rows that the bags were drawn from, as training_set() makes them in R.
struct BaggedRows {
  Table table;
  Span<const double> values;  // numbers, or classes from 0
  Weights weights;
  ensemble::SamplingPlan plan;
};
// `n_classes` is 0 for numbers, of which each row has `n_responses`.
BaggedRows read_bagged_rows(SEXP training, std::size_t n_classes, std::size_t n_responses = 1);

}  // namespace coppice::glue
