#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/ranks.h"

namespace coppice {

// Tests whether a factor's levels differ in a node by more than chance.
//
// A level's mean is known only through the rows that are being split. So k levels of pure noise
// gain about k times what one cut does, and an identifier parts any response perfectly. Real
// evidence is that different rows of one level agree with each other. The test compares the sum of
// squares between the levels with its mean and spread when the rows are shuffled among them.
class LevelTest {
 public:
  // No classes means numbers.
  explicit LevelTest(std::size_t n_classes) : slot_of_label_(n_classes) {}

  // A sample's weight must count each of its rows once, however often a bag has drawn it. A column
  // with one level in the node passes, since the scan finds that out for itself.
  bool passes(Samples samples, Counts counts, const RankedColumn& column);

 private:
  // A row's residual is its weight times its distance from the node's mean. For classes, that is
  // the distance of its class indicators from the class shares.
  struct Residuals {
    double n_rows = 0;
    double squares = 0;
    // The mean square of the product of two residuals, over the square of their mean square.
    double concentration = 1;
  };

  void make_cells(std::size_t n_samples, std::size_t n_sums);
  double* cell_of(Rank level);
  template <class StoredRank>
  Residuals tally_numbers(Samples samples, Counts counts, const StoredRank* codes);
  template <class StoredRank>
  Residuals tally_classes(Samples samples, Counts counts, const StoredRank* codes);

  // Each level that is present has a cell: its number of rows, the squares of their residuals, and
  // the sum of their residuals, which has an entry for each class that is present.
  std::size_t cell_width_ = 0;
  std::vector<double> cells_;
  std::vector<Rank> levels_;
  // These places count from 1, and are all 0 between calls.
  std::vector<std::uint32_t> slot_of_level_, slot_of_label_;
  std::vector<double> class_shares_, class_squares_;
};

}  // namespace coppice
