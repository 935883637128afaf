// The rule by which tiny fractions of rows stop going down a tree: see Spreading.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tree/partition.h"

namespace coppice {

struct ChildSamples {
  NodeSamples kept;
  std::vector<Sample> left_out;
};

inline ChildSamples samples_of_child(const Partition& partition, std::size_t branch,
                                     const Spreading& spreading) {
  if (!spreading.spreads) return {NodeSamples(partition.placed(branch)), {}};
  ChildSamples child{partition.child(branch), {}};
  const Samples all = child.kept.view();
  if (spreading.least_fraction == 0 || all.size() == partition.placed(branch).size()) return child;

  const Cases& cases = spreading.cases;
  // Rounding must not decide for a fraction that is exactly at the limit.
  const double least = spreading.least_fraction * (1 - 1e-9);
  if (cases.total(all) >= least * static_cast<double>(cases.counts.total(all))) return child;
  std::vector<Sample> kept;
  for (const Sample& sample : all) {
    const bool is_small = cases.of(sample) < least * cases.counts[sample.row];
    (is_small ? child.left_out : kept).push_back(sample);
  }
  child.kept = NodeSamples(std::move(kept));
  return child;
}

}  // namespace coppice
