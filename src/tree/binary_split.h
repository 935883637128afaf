// Turns a division of a node's rows in two into a split that a tree can store.
#pragma once

#include <array>

#include "split/splitter.h"
#include "tree/tree.h"

namespace coppice {

// The cut midway between two neighbouring values of a variable.
inline Split midpoint_split(Variable variable, double below, double above) {
  const double cut = cut_between(below, above);
  return {variable, {cut}, {0, 1}, cut < above ? above - cut : 0};
}

// The same for a cut that the scan found, given as the last rank on its low side. It lies midway
// between the nearest values of the samples on either side.
inline Split midpoint_split(const Table& table, const RankedTable& ranks, Variable variable,
                            Samples samples, Rank last_low) {
  const Column& x = table.columns[variable];
  const Neighbours rows = find_neighbours(ranks[variable], samples, last_low);
  return midpoint_split(variable, x[rows.below], x[rows.above]);
}

// The branch that has more weight. Weights that differ only by rounding give the first.
inline Branch heavier_branch(const std::array<double, 2>& weights) {
  return weights[1] > weights[0] * (1 + kTieShare) ? 1 : 0;
}

}  // namespace coppice
