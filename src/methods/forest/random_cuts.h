// The splits of extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). A number is cut at
// random between its least and greatest value in the node, and a factor's levels are dealt at
// random.
#pragma once

#include <cstdint>
#include <vector>

#include "data/node_ranks.h"
#include "split/splitter.h"
#include "support/random.h"

namespace coppice::forest {

struct RandomCut {
  // For a number, values below this are low, which are the ranks up to `last_low`.
  double value = 0;
  Rank last_low = 0;
  // For a nominal factor, the levels present on either side. They are empty for a number.
  std::vector<Rank> low_levels, high_levels;

  // Turns a division of the sides that RandomCuts::draw() gave into one of the variable itself.
  void apply_to(Division& division) const;
};

class RandomCuts {
 public:
  explicit RandomCuts(std::size_t n_table_rows);

  // A column in which the node's rows have the rank 1 if they are low and 2 if they are high, or
  // are missing as before. It is null if the variable has one value in the node.
  const RankedColumn* draw(const Column& x, const RankedColumn& column, NodeRanks& node,
                           Random random);
  const RandomCut& last() const { return cut_; }

 private:
  bool draw_cut(const Column& x, const RankedColumn& column, NodeRanks& node, Random& random);
  bool draw_levels(const RankedColumn& column, Rows rows, Random& random);
  template <class SideOf>
  void write_sides(const RankedColumn& column, Rows rows, SideOf side_of);

  RankedColumn sides_;
  RandomCut cut_;
  std::vector<std::uint8_t> side_of_level_;  // all 0 between calls
};

}  // namespace coppice::forest
