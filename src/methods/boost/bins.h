// The predictors as boosting reads them. Each value is replaced by its bin, and the bins are stored
// twice: by column for dividing rows, and by row for filling histograms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "methods/boost/blocks.h"
#include "methods/boost/cuts.h"
#include "methods/boost/problem.h"
#include "support/aligned.h"
#include "support/tasks.h"

namespace coppice::boost {

struct BinnedColumn {
  Variable variable = 0;
  // Either its cuts, as CutFinder gives them, or the levels of its bins from bin 1 on.
  std::vector<double> cuts;
  std::vector<std::uint32_t> levels;
  std::uint32_t n_declared_levels = 0;
  bool has_missing = false;
  // Where its bins start in a node's histogram.
  std::size_t first_cell = 0;
  // The bin of zero or, for levels, of the missing values. In a sparse column it has most rows.
  Bin usual_bin = kMissingBin;

  // A dense column has a byte for each row.
  AlignedArray<std::uint8_t> bytes;
  // A listed column is sparse, or has too many bins for a byte. It lists the rows that are not in
  // its usual bin, and their bins.
  std::vector<Row> listed_rows;
  std::vector<Bin> listed_bins;

  bool is_nominal() const { return cuts.empty(); }
  bool is_dense() const { return bytes.data() != nullptr; }
  Bin n_bins() const { return cuts.size() + levels.size() + 1; }
  Bin first_used_bin() const { return has_missing ? 0 : 1; }
  Bin n_used_bins() const { return n_bins() - first_used_bin(); }
};

// Columns that are tallied as one. Several with few bins share a byte, whose code has a digit for
// each, so that one addition serves them all.
struct Bundle {
  std::vector<std::uint32_t> columns;  // the first has the lowest digit
  std::size_t n_codes = 0;
  // Where its codes start in the tallies.
  std::size_t first_tally = 0;
};

// Bundles that are tallied in one pass over a node's rows.
struct BundleGroup {
  // The tallies of so many dense bundles fit in the fastest cache.
  static constexpr std::size_t kMostDense = 20;
  // From one dense bundle's tallies to the next one's. With exactly 256, the low codes of all
  // bundles would compete for the same few places in the cache.
  static constexpr std::size_t kStride = 264;

  Range bundles{};
  // If they are dense, each row has a code for each bundle.
  AlignedArray<std::uint8_t> codes;
  // If they are listed, each row has a run of places in the tallies.
  std::vector<std::size_t> row_starts;
  std::vector<std::uint32_t> places;

  bool is_dense() const { return codes.data() != nullptr; }
};

struct BinnedTable {
  std::size_t n_rows = 0;
  // In the order of their variables. One that cannot be split is left out.
  std::vector<BinnedColumn> columns;
  std::vector<Bundle> bundles;
  std::vector<BundleGroup> groups;
  std::size_t n_cells = 0;  // in a node's histogram
  std::size_t n_tallies = 0;

  // How many threads one tree can keep busy, and whether they share out the rows or the groups.
  std::size_t n_parts = 1;
  bool shares_rows = false;
};

// Only rows with a count help to choose the bins. A tree may be grown on `threads_per_tree`.
BinnedTable bin_table(const Predictors& predictors, Counts counts, std::size_t n_bins,
                      std::size_t threads_per_tree, const Execution& execution);

}  // namespace coppice::boost
