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

  // Whether GroupStore::tally() is quicker for this column if it skips the missing values.
  bool skips_missing(const RankedColumn& column) const {
    return column.is_often_missing && samples.size() > 64;
  }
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
  //
  // Additions to one cell must wait for each other. So if `skips_missing`, which needs the missing
  // values to be group 0, that group is found as what the others leave of the node.
  template <class Criterion, class StoredRank, class GroupOf>
  Groups tally(const OpenNode<Criterion>& node, const StoredRank* ranks, std::size_t size,
               GroupOf group_of, bool skips_missing = false) {
    const std::size_t width = node.criterion.cell_width();
    const Groups groups = zeroed(size, width);
    const auto add = node.criterion.tally();
    const auto add_to_group = [=](const Sample& sample, Rank rank) {
      const std::size_t group = group_of(rank);
      add(groups.cells + group * width, sample);
      ++groups.counts[group];
    };
    if (skips_missing) {
      groups.counts[0] = node.samples.size() - for_each_observed(node.samples, ranks, add_to_group);
      put_rest_first(groups, node.criterion.total_cell());
    } else {
      for_each_value(node.samples, ranks, add_to_group);
    }
    return groups;
  }

 private:
  // Calls visit(sample, rank) for each sample that has a value, and returns how many they are. They
  // are listed a block at a time, which is cheaper than a branch that cannot be predicted.
  template <class StoredRank, class Visit>
  static std::size_t for_each_observed(Samples samples, const StoredRank* ranks, Visit visit) {
    constexpr std::size_t kBlock = 256;
    std::size_t n_observed = 0;
    for (std::size_t first = 0; first < samples.size(); first += kBlock) {
      const Sample* listed[kBlock];
      std::size_t n_listed = 0;
#pragma GCC unroll 2
      for (const Sample& sample : samples.slice(first, std::min(kBlock, samples.size() - first))) {
        listed[n_listed] = &sample;
        n_listed += ranks[sample.row] != kMissingRank;
      }
      for (std::size_t i = 0; i < n_listed; ++i) visit(*listed[i], ranks[listed[i]->row]);
      n_observed += n_listed;
    }
    return n_observed;
  }

  static void put_rest_first(const Groups& groups, const double* total) {
    for (std::size_t k = 0; k < groups.cell_width; ++k) {
      double others = 0;
      for (std::size_t group = 1; group < groups.size; ++group) others += groups.cell(group)[k];
      groups.cells[k] = total[k] - others;
    }
  }

  Scratch<double> cells_;
  Scratch<std::uint32_t> counts_;
};

}  // namespace coppice
