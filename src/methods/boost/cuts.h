// Chooses the bins of one predictor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/sparse.h"
#include "data/table.h"

namespace coppice::boost {

// Bin 0 holds the missing values, and the others hold ranges of numbers or single levels.
using Bin = std::uint32_t;
inline constexpr Bin kMissingBin = 0;
// As many as fit in a byte, beside the missing values.
inline constexpr std::size_t kMostValueBins = 255;

// Finds the cuts that divide columns into at most `n_bins` ranges of about equal numbers of rows. A
// column with no more distinct values than that gets a bin for each.
class CutFinder {
 public:
  CutFinder(std::size_t n_rows, Counts counts, std::size_t n_bins);

  // The cuts ascend from minus infinity, so the bin of a number is how many are at or below it.
  std::vector<double> cuts_of(const Column& x) const;
  std::vector<double> cuts_of(const SparseColumn& x) const;

 private:
  std::size_t n_rows_;
  Counts counts_;
  std::size_t n_bins_;
  double n_cases_ = 0;
  // Rows spread through the table, if it is too long to sort. A row with a count may repeat.
  std::vector<Row> sample_;
};

// The levels of a factor that get a bin, in ascending order. The others count as missing.
std::vector<std::uint32_t> levels_with_bins(const Column& x, std::size_t n_rows, Counts counts);

}  // namespace coppice::boost
