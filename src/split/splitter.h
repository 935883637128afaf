#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "data/counts.h"
#include "data/ranks.h"
#include "data/sample.h"
#include "split/criterion.h"
#include "support/counter.h"

namespace coppice {

enum class CriterionKind : std::uint8_t {
  squared_error,
  poisson,
  gini,
  entropy,
  misclassification,
  chi_square,
  squared_errors  // of several responses
};

// The ways of scanning a column for its best cut, which cut_scan.h describes. All find the same
// cut, at different speeds, and tests force each in turn to show that.
enum class ScanWay : std::uint8_t { fastest, table, sort, bound };

// How many columns have been scanned in each way.
inline Counter n_table_scans{0};
inline Counter n_sort_scans{0};
inline Counter n_bound_scans{0};

struct SplitRules {
  CriterionKind criterion = CriterionKind::squared_error;
  std::size_t n_classes = 0;
  // The fewest rows on a side. A sample is as many rows as its count: see Splitter::open().
  std::size_t min_rows = 1;
  // Whether missing values are tried on each side, or left out of the search.
  bool places_missing = false;
  // Whether misclassification counts those that are left out as wrong.
  bool missing_are_errors = false;
  // With up to this many levels in the node, every subset is tried.
  std::size_t most_levels_to_enumerate = 0;
  // Whether a subset found by ordering the levels is then improved, one level at a time.
  bool polishes_subsets = false;
  // For `squared_errors`: the responses of each row of the table, side by side.
  const double* responses = nullptr;
  std::size_t n_responses = 0;
  ScanWay way = ScanWay::fastest;

  // For responses of which no order of the levels is sure to hold the best subset. 2^15 subsets for
  // each node and variable still take under a millisecond.
  void search_subsets_fully() {
    most_levels_to_enumerate = 16;
    polishes_subsets = true;
  }
};

enum class MissingSide : std::uint8_t { none, low, high };

// The best way yet found to divide a node into a low and a high side.
struct Division {
  // A division must gain more than this to take the place of this one.
  double gain_to_beat = 0;
  double gain = 0;
  // For numbers and ordered factors: ranks up to this are low.
  Rank last_low = 0;
  MissingSide missing_side = MissingSide::none;
  // For nominal factors: the levels present, low ones first. kMissingRank may be one.
  std::vector<Rank> levels;
  std::size_t n_low_levels = 0;
  // Besides SplitRules::min_rows, a caller may ask for this many samples on either side of a cut,
  // whatever their counts.
  std::size_t min_low_rows = 0;
  std::size_t min_high_rows = 0;
  // For numbers and rates, a caller may allow only cuts across which the mean rises (1) or falls
  // (-1) from the low side to the high.
  int direction = 0;
  // A splitter that ranks the sides in a way of its own says here which comes first.
  std::optional<bool> low_goes_left;
  // Whether the column last searched was seen to have one value in the whole node.
  bool was_constant = false;
};

// Searches for binary splits. Among ties the lowest cut wins, and the column searched first.
class Splitter {
 public:
  virtual ~Splitter() = default;

  // Starts on a node. Its samples, of which there is one at least, must stay put while it lasts.
  // `counts` are looked up by row, must be 1 at least for these samples, and may differ from one
  // node to the next. They serve only SplitRules::min_rows, since gains come from the weights.
  virtual NodeTotals open(Samples samples, Counts counts) = 0;
  NodeTotals open(Samples samples) { return open(samples, Counts()); }

  // Replaces `best` if the column can beat it, and says whether it did.
  virtual bool improve(const RankedColumn& column, Division& best) = 0;
};

std::unique_ptr<Splitter> make_splitter(const SplitRules& rules);

// A row with the greatest rank up to `last_low` and one with the least above it, or kNoRow.
struct Neighbours {
  static constexpr Row kNoRow = UINT32_MAX;
  Row below;
  Row above;
};
Neighbours find_neighbours(const RankedColumn& column, Samples samples, Rank last_low);

// The midpoint, or failing that another cut for which below < cut <= above.
double cut_between(double below, double above);

}  // namespace coppice
