// Rules out the predictors that cannot have a large node's best split, or a surrogate for it, so
// that few are scanned.
//
// A node has a histogram: its rows summed in a few ranges of each predictor. Only the smaller child
// is summed afresh, and the larger one's histogram is what is left of its parent's. Each range
// gives a bound on the gains of the cuts within it, and a predictor whose bound is below a gain
// that has been found need not be scanned. Splits are found only by the common scan, so the screen
// changes no tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "methods/cart/problem.h"
#include "support/quad.h"

namespace coppice::cart {

// Empty for a node that is not screened. It is held in quads so that no cell straddles two lines of
// the cache.
using Histogram = std::vector<Quad>;

class Screen {
 public:
  // `samples` are those of the whole table. A screen that would not repay its cost, or whose
  // criterion is no sum of squares, gives only empty histograms.
  Screen(const Problem& problem, Samples samples, const Execution& execution);

  Histogram of(Samples samples) const;
  // That of the whole table without these samples, which is quicker to find than by the rest.
  Histogram of_all_but(Samples samples) const;
  // The histograms of a node's children. `stopped` are its samples that went to neither.
  std::pair<Histogram, Histogram> of_children(Histogram parent, Samples left, Samples right,
                                              Samples stopped) const;

  // For each predictor, a bound on its gain over its cost. Empty if the histogram is.
  std::vector<double> most_scores(const Histogram& histogram) const;
  // For each predictor, the most weight that a split on it could send to the side that each
  // sample's label names. A missing value goes to neither. Empty if the node is not screened.
  std::vector<double> most_agreements(Samples labelled) const;

 private:
  // A predictor's cells are one for its missing values, and then one for each range.
  struct Ranges {
    std::size_t first_cell;
    std::size_t size;
  };

  bool suits(Samples samples);
  std::vector<std::uint8_t> choose_ranges(Variable variable);
  void place_rows(const Execution& execution);
  template <class VisitOf>
  void for_each_cell(Samples samples, VisitOf visit_of) const;
  void add(Histogram& histogram, Samples samples, double sign) const;
  template <bool kHasClasses>
  double most_gain(const Histogram& histogram, Variable variable, double* spare) const;

  const Problem& problem_;
  // A cell has the weight of each class or, for numbers, the weighted sum, the weighted squares and
  // the weight.
  bool has_classes_;
  std::size_t cell_width_;
  std::vector<Ranges> ranges_;
  std::size_t n_cells_ = 0;
  std::vector<std::uint8_t> is_one_rank_;     // for each cell
  std::vector<std::uint8_t> ranges_of_rows_;  // for each row, that of each predictor
  Histogram whole_;
  std::size_t least_samples_ = SIZE_MAX;
  double origin_ = 0;
  // More than what rounding can do to a gain, over all the subtractions from the root down.
  double margin_ = 0;
  // A cell with less weight than this holds nothing but rounding error.
  double least_weight_ = 0;
};

}  // namespace coppice::cart
