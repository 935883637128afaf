#pragma once

#include <vector>

#include "methods/prim/box.h"
#include "support/tasks.h"

namespace coppice::prim {

// Box k of a trajectory has the first k faces, so there is one more box than faces.
struct Trajectory {
  std::vector<Face> faces;
  std::vector<WeightedSums> box_sums;
  std::vector<std::size_t> sizes;

  double support(std::size_t step) const { return box_sums[step].weight / box_sums[0].weight; }
  // The step whose share of the weight is nearest.
  std::size_t step_near(double share) const;
  Box box(std::size_t step) const;
};

// Peels `rows`, whose weights are positive, for as long as a box can keep `least_rows` of them.
// Each step takes off the slice that raises the mean most for each unit of weight that it costs.
Trajectory peel(const Problem& problem, std::vector<Row> rows, std::size_t least_rows,
                Worker& worker);

}  // namespace coppice::prim
