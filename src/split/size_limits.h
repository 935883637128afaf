// The scans count samples, whereas SplitRules::min_rows counts the rows that they stand for. This
// translates between the two, so that the scans' inner loops need not know about counts.
#pragma once

#include <cstddef>

#include "split/splitter.h"
#include "support/sort.h"

namespace coppice {

class SizeLimits {
 public:
  // The fewest samples that each side of a cut must have.
  struct Sides {
    std::size_t low, high;
  };

  // Starts on a node.
  void open(Samples samples, Counts counts, std::size_t min_rows) {
    min_size_ = min_rows;
    needs_counts_ = !counts.are_unit() && open_counted(samples, counts);
    if (!needs_counts_) without_missing_ = with_missing_ = {min_size_, min_size_};
  }

  // Whether it matters which samples a side has, and not only how many. If so, each column must be
  // given to measure_ends() before it is cut, or to count_levels() before its levels are divided.
  bool needs_counts() const { return needs_counts_; }

  // The least size of a side: in rows if needs_counts(), and otherwise in samples.
  std::size_t min_size() const { return min_size_; }

  // Finds how many samples it takes, from each end of the column, to make up enough rows.
  void measure_ends(const RankedColumn& column);

  // A side's limit includes the samples that lack the column, if they go to that side.
  Sides for_cut(MissingSide side) const {
    return {(side == MissingSide::low ? with_missing_ : without_missing_).low,
            (side == MissingSide::high ? with_missing_ : without_missing_).high};
  }

  // The node's rows at each level, by its code. Only the levels that are present are filled in.
  const std::size_t* count_levels(const RankedColumn& column);

 private:
  bool open_counted(Samples samples, Counts counts);
  std::size_t fewest_to_reach(Span<const Keyed> items, double n_rows) const;

  Samples samples_;
  Counts counts_;
  bool needs_counts_ = false;
  std::size_t min_size_ = 0;
  std::size_t most_needed_ = 0;  // any this many samples make up enough rows
  Sides without_missing_{}, with_missing_{};
  Scratch<Keyed> items_;
  Scratch<std::size_t> level_rows_;
};

}  // namespace coppice
