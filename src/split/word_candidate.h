// What a forest's node tells WordScan and PairScan about its columns, and what they report back.
#pragma once

#include <cmath>

#include "data/ranks.h"
#include "split/fixed_point.h"
#include "support/sort.h"

namespace coppice {

// A column that a node tries, and what the search has learnt of it.
struct Candidate {
  const RankedColumn* column;
  Variable variable;
  bool needs_splitter = false;  // whether WordScan must leave it alone
  bool was_constant = false;
  double credit = 1;  // the share of a factor's gain that counts

  // WordScan::without_losers() sets the rest. No cut of the column gains more than this.
  double most_gain = HUGE_VAL;
  // Whether the best cut is known to lie in these ranges of rank. If so, `sum_before` is the sum of
  // the words of the rows below them.
  bool is_narrowed = false;
  KeyRange ranges{};
  Word sum_before = 0;
};

// What the search of words has learnt of its best division, besides what a Division holds.
struct LowSide {
  double weight;
  Word total;       // with one word for each row
  Rank first_high;  // for a cut, the least rank above it in the node
};

}  // namespace coppice
