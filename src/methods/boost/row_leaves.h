// Which leaf of the growing tree each row is in.
//
// The rows are never reordered. A split passes over all of them, 64 at a time, and changes the leaf
// of those that move. For the small trees of boosting that is several times quicker than to
// partition a node's rows one by one. It also sends the rows that are held out down the tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "methods/boost/bins.h"
#include "methods/boost/gradients.h"
#include "methods/boost/row_pass.h"

namespace coppice::boost {

inline constexpr std::size_t kMostLeaves = 4096;

// The rows of a bag that a pass has found in one part of the table, in ascending order.
struct alignas(64) RowList {
  Span<const Row> rows;
  double count = 0, weight = 0;
};

class RowLeaves {
 public:
  // Each part of the rows may be worked on by a different thread. All rows start in leaf 0.
  RowLeaves(std::size_t n_rows, std::size_t n_parts);

  // Moves the rows of leaf `from` to leaf `to` if their bins are marked with a 1 in `moves`, which
  // has at least 256 marks. It lists those that moved.
  void move(std::size_t part, const BinnedColumn& column, const std::vector<std::uint8_t>& moves,
            LeafId from, LeafId to, const Bag& bag);
  void list(std::size_t part, LeafId leaf, const Bag& bag);
  const std::vector<RowList>& lists() const { return lists_; }

  LeafId leaf_of(std::size_t row) const { return leaves_[row]; }
  // Adds the value of each row's leaf to its sum, and returns the row to leaf 0.
  void add_values(std::size_t part, const double* values, double* sums);

 private:
  Range rows_of(std::size_t part) const { return rows_of_part(n_rows_, part, lists_.size()); }
  const std::uint8_t* mark_listed(const BinnedColumn& column,
                                  const std::vector<std::uint8_t>& moves, Range rows);
  void record(std::size_t part, std::size_t n_listed, const Bag& bag);

  std::size_t n_rows_;
  AlignedArray<LeafId> leaves_;
  AlignedArray<Row> listed_;
  AlignedArray<std::uint8_t> marks_;
  std::vector<RowList> lists_;
};

}  // namespace coppice::boost
