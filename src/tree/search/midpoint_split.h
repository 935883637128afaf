#pragma once

#include "split/splitter.h"
#include "tree/tree.h"

namespace coppice {

// Turns a cut that the scan found, as the last rank on its low side, into a split that a tree can
// store. The cut lies midway between the nearest values of the samples on either side.
inline Split midpoint_split(const Table& table, const RankedTable& ranks, Variable variable,
                            Samples samples, Rank last_low) {
  const Column& x = table.columns[variable];
  const Neighbours rows = find_neighbours(ranks[variable], samples, last_low);
  const double cut = cut_between(x[rows.below], x[rows.above]);
  return {variable, {cut}, {0, 1}, cut < x[rows.above] ? x[rows.above] - cut : 0};
}

}  // namespace coppice
