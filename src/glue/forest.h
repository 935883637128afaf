// Reads a forest as R/forest-object.R describes it.
#pragma once

#include <vector>

#include "ensemble/packed.h"
#include "ensemble/sampling.h"
#include "glue/glue.h"
#include "methods/forest/grower.h"

namespace coppice::glue {

// Reads no more than a number for each tree, so that one row is scored without touching the rest.
forest::Forest read_forest(SEXP trees);
std::vector<forest::TreeSeed> read_seeds(SEXP trees, std::size_t n_trees = kAnySize);

// The rows that a forest is grown from, as training_set() makes them in R.
struct ForestData {
  Table table;
  forest::Response response;
  forest::SamplingPlan plan;
};
ForestData read_forest_data(SEXP training, SEXP trees);

}  // namespace coppice::glue
