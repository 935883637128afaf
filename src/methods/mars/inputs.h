// The predictors, laid out for the sweeps of the forward pass.
#pragma once

#include <vector>

#include "data/table.h"
#include "methods/mars/terms.h"
#include "support/tasks.h"

namespace coppice::mars {

// What one sweep runs along: a predictor's numbers (Shape::linear), its levels, or its being
// missing. The values descend, and missing ones have been filled in.
struct Axis {
  Variable variable = 0;
  Shape shape = Shape::linear;
  std::vector<Row> rows;
  std::vector<double> values;
  // A power of two that brings the range near one, so that no product overflows.
  double scale = 1;
};

struct Inputs {
  std::vector<Axis> axes;
  // For each predictor: its weighted median or heaviest level, and its range.
  std::vector<double> fills;
  std::vector<double> lows;
  std::vector<double> highs;
  // The predictors that vary, with a factor counted as lm() would: one less than its levels.
  std::size_t n_columns = 0;
};

Inputs prepare_inputs(const Table& table, Weights weights, const Execution& execution);

}  // namespace coppice::mars
