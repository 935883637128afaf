// Sums the cells of a node's rows by the bins of each column. Most of boosting's time goes here.
#pragma once

#include <cstddef>

#include "methods/boost/bins.h"
#include "methods/boost/cell.h"

namespace coppice::boost {

// A node's histogram has a cell for each bin of each column, with the sum over that bin and all the
// bins before it. The rows on the left of a cut are thus one cell.
class Histogram {
 public:
  // A scan reads whole vectors, and so may read this many cells past its column.
  static constexpr std::size_t kScanWidth = 16;

  explicit Histogram(const BinnedTable& table);

  Cell* of(const BinnedColumn& column) const { return &cells_[column.first_cell]; }
  void subtract(const Histogram& other, const BinnedColumn& column) const;

 private:
  AlignedArray<Cell> cells_;
};

// One thread's sums for each code of each bundle, from which histograms are made.
class Tallies {
 public:
  explicit Tallies(const BinnedTable& table) : table_(table), cells_(table.n_tallies) {}

  void clear(const BundleGroup& group);
  void add_rows(const BundleGroup& group, Span<const Row> rows, const Cell* cells);
  void add(const Tallies& other, const Bundle& bundle);

  // Writes the bundle's columns, which uses up its tallies. `total` is the sum over all the rows.
  void write(const Bundle& bundle, Cell total, const Histogram& histogram);

 private:
  Cell* of(const Bundle& bundle) const { return &cells_[bundle.first_tally]; }

  const BinnedTable& table_;
  AlignedArray<Cell> cells_;
};

}  // namespace coppice::boost
