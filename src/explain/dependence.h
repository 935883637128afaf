#pragma once

#include <vector>

#include "ensemble/packed.h"
#include "support/tasks.h"

namespace coppice::forest {

// The values that one or two variables are set to. Its points are all their pairs, the first
// variable varying fastest.
struct Grid {
  struct Axis {
    Variable variable;
    Span<const double> values;
  };
  std::vector<Axis> axes;

  std::size_t n_points() const {
    return axes[0].values.size() * (axes.size() > 1 ? axes[1].values.size() : 1);
  }
};

// Both give the mean of the trees' numbers or class shares, before any priors.

// For each output and point, the mean over the rows.
std::vector<double> mean_dependence(const Forest& forest, const Table& table, const Grid& grid,
                                    const Execution& execution);

// Adds to `curves` a value for each row, output and point.
void add_individual_dependence(const Forest& forest, const Table& table, const Grid& grid,
                               double* curves, const Execution& execution);

}  // namespace coppice::forest
