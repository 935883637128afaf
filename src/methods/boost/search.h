// Finds a leaf's best split in its histogram.
//
// With G and H for the sums of negative gradients and Hessians, a leaf's Newton step is
// G / (H + l2), and it lowers the loss by half of G^2 / (H + l2). A split's gain is the children's
// sum of that ratio, less the parent's. All of it is reckoned in the units of cells.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "methods/boost/tallies.h"
#include "support/sort.h"

namespace coppice::boost {

// What the search needs to know about a leaf.
struct LeafSums {
  Cell total = 0;
  double l2 = 0;
  // The limits that monotone constraints above the leaf put on its steps.
  double lowest = -HUGE_VAL, highest = HUGE_VAL;
  std::int32_t least_hessian = 1;  // of a child
  double chance_gain = 0;          // see Target
  double count = 0;                // of its rows in the bag
  // With random cuts, they are drawn from this key.
  bool has_random_cuts = false;
  std::uint64_t key = 0;

  double step(Cell cell) const {
    return std::clamp(gradient_of(cell) / (hessian_of(cell) + l2), lowest, highest);
  }
};

struct Candidate {
  double gain = 0;
  std::uint32_t column = 0;
  Cell left = 0;
  // The last bin on the left. A factor's bins count in the order of their steps, from 0.
  Bin last_left = 0;
  bool missing_goes_right = false;

  bool exists() const { return gain > 0; }
  // The first column wins a tie, in whatever order the columns are searched.
  bool is_beaten_by(double other_gain, std::uint32_t other_column) const {
    return other_gain > gain || (other_gain == gain && other_column < column);
  }
};

// Where a split sends a bin. One without any of the leaf's rows goes to the heavier child.
enum class Side : std::uint8_t { left, right, unseen };

// The candidate's cut: see BinnedColumn::cuts. It lies in the middle of any empty bins.
Bin last_left_bin(const BinnedColumn& column, const Candidate& split, const Cell* sums);

// It holds only scratch memory, so each thread needs its own.
class alignas(64) Searcher {
 public:
  // Replaces `best` if the column has a better split. `direction` is its monotone constraint.
  void search(const BinnedColumn& column, std::uint32_t index, int direction, const Cell* sums,
              const LeafSums& leaf, Candidate& best);

  // The side of each bin, and of any further bins that fill up their last block.
  void find_sides(const BinnedColumn& column, const Candidate& split, const Cell* sums,
                  std::vector<Side>& sides);

 private:
  // Lists the bins that have rows, and gives the gain of a split with a child for each.
  double list_levels(const BinnedColumn& column, const Cell* sums);
  void search_levels(const BinnedColumn& column, std::uint32_t index, const Cell* sums,
                     const LeafSums& leaf, Candidate& best);

  // The listed bins, and the step of each.
  Span<Bin> levels_;
  Span<double> steps_;
  Scratch<Bin> level_store_;
  Scratch<double> step_store_;
  ScoreOrderer orderer_;
};

}  // namespace coppice::boost
