// A criterion says how much a split of one node gains, as the fall in weight times impurity.
//
//   NodeTotals open(samples)     starts on a node
//   size_t cell_width()          a cell is this many doubles, and sums the responses of some rows
//   const double* total_cell()   the cell of all the node's rows
//   Tally tally()                tally(cell, sample) adds a sample to a cell
//   Sweep sweep(left_out)        all the node's rows on the right, less the cell `left_out`, if any
//   void score_levels(cells, scores)   numbers by which to order a factor's levels, given as cells
//
// A sweep moves rows from the right of a cut to its left:
//
//   add(sample), add(cell), remove(cell)
//   gain()                       of the cut as it stands
//   bound(cell, before, after)   just after add(cell), given the gains before and after it: no cut
//                                among the cell's rows gains more than this
//   excess()                     optional: positive if the left side's mean is the higher one
//
// Sweeps are small values, so that the scan keeps them in registers. Only one is in use at a time.
#pragma once

#include <algorithm>
#include <cmath>

#include "data/sample.h"

namespace coppice {

struct NodeTotals {
  double weight;
  bool is_pure;
  // Gains that differ by less than this are tied, since rounding could account for the difference.
  double tolerance;
  // No split gains more, for a criterion that can say so cheaply.
  double most_gain = HUGE_VAL;
};

inline constexpr double kTieShare = 1e-11;

// A side with less than this share of the weight may be nothing but rounding error.
inline constexpr double kLeastWeightShare = 1e-10;

inline double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

// The bound for a criterion that is a sum of squares. The root of the gain is a norm of the left
// side's centred sum. Were the cell's rows alike, it would be convex across the cell and peak at an
// edge. By Cauchy-Schwarz, rows with the sum of squares `spread` add at most sqrt(slack) to it.
inline double sum_of_squares_bound(double edge_gain, double spread, double weight_before,
                                   double cell_weight, double weight_after) {
  const double total = weight_before + cell_weight + weight_after;
  const double slack = std::max(spread, 0.0) * total * cell_weight /
                       (cell_weight * total + 4 * weight_before * weight_after);
  edge_gain = std::max(edge_gain, 0.0);
  return edge_gain + slack + 2 * std::sqrt(edge_gain * slack);
}

}  // namespace coppice
