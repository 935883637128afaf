#pragma once

#include <cstddef>
#include <cstdint>

#include "split/size_limits.h"
#include "split/splitter.h"

namespace coppice {

// The node being searched, as the scans of cuts and of subsets both see it.
template <class Criterion>
struct OpenNode {
  Criterion criterion;
  SplitRules rules;
  Samples samples;
  double tolerance;
  Counts counts{};
  SizeLimits limits{};  // set from the members above by CutScan::plan()
};

// A cell and a count of samples for each group: a rank, a range of ranks or a level.
struct Groups {
  double* cells;
  std::uint32_t* counts;
  std::size_t size;
  std::size_t cell_width;

  double* cell(std::size_t group) const { return cells + group * cell_width; }
  Groups from(std::size_t first) const {
    return {cell(first), counts + first, size - first, cell_width};
  }
};

class GroupStore {
 public:
  // Empty groups, which last until the next call.
  Groups zeroed(std::size_t size, std::size_t cell_width) {
    const Groups groups{cells_.reserve(size * cell_width), counts_.reserve(size), size, cell_width};
    std::fill_n(groups.cells, size * cell_width, 0.0);
    std::fill_n(groups.counts, size, 0);
    return groups;
  }

  // Sums each of the node's samples into the group that group_of() gives for its rank.
  template <class Criterion, class StoredRank, class GroupOf>
  Groups tally(const OpenNode<Criterion>& node, const StoredRank* ranks, std::size_t size,
               GroupOf group_of) {
    const std::size_t width = node.criterion.cell_width();
    const Groups groups = zeroed(size, width);
    const auto add = node.criterion.tally();
    for_each_value(node.samples, ranks, [=](const Sample& sample, Rank rank) {
      const std::size_t group = group_of(rank);
      add(groups.cells + group * width, sample);
      ++groups.counts[group];
    });
    return groups;
  }

 private:
  Scratch<double> cells_;
  Scratch<std::uint32_t> counts_;
};

}  // namespace coppice
