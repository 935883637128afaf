// What a forest is grown from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/ranks.h"
#include "ensemble/sampling.h"
#include "split/splitter.h"

namespace coppice::forest {

enum class Outcome : std::uint8_t { numbers, classes, rates, multivariate, survival };

struct Response {
  Outcome outcome;
  // For each row: its number, its class from 0, or its number of events. Several responses lie side
  // by side.
  Span<const double> values;
  Weights weights;  // of one copy of each row
  Counts counts;

  // Each of the rest is for one outcome.
  Span<const double> class_ratios{};
  Span<const double> exposures{};
  std::size_t n_responses = 1;
  // With several responses: `values`, with each response divided by its spread.
  Span<const double> standardised{};
  // For survival times: how many of the table's event times each row has reached, the rows in that
  // order, and what a unit of hazard at each of those times adds to a risk.
  Span<const int> n_times_reached{};
  std::vector<Row> row_order{};
  Span<const double> risk_weights{};

  std::size_t n_classes() const { return class_ratios.size(); }
  // The number of outputs of a leaf.
  std::size_t width() const { return outcome == Outcome::classes ? n_classes() : n_responses; }
  bool is_unweighted() const {
    const auto is_one = [](double ratio) { return ratio == 1; };
    return weights.are_unit() && std::all_of(class_ratios.begin(), class_ratios.end(), is_one);
  }
  double total_weight(std::size_t row) const { return counts[row] * weights[row]; }
};

struct Control {
  std::size_t n_tried;  // variables at each node
  double most_unsplit;  // a node with no more draws than this is a leaf
  double min_rows;      // distinct rows in a leaf
  std::size_t max_depth;
  std::size_t max_leaves;
  // A nominal column with more levels than this must pass a LevelTest at each node.
  std::size_t most_untested_levels;
  bool has_random_cuts;
  // For each variable, 1 or -1 if the prediction may only rise or only fall with it, and else 0.
  Span<const int> monotone;
  ScanWay way;
};

struct Problem {
  const Table& table;
  const RankedTable& ranks;
  const Response& response;
  const ensemble::SamplingPlan& plan;
  const Control& control;
};

// What each row weighs in one tree.
struct BagWeights {
  std::vector<double> drawn;  // its draws, times its own weight and its class's ratio
  // The same with each of its copies drawn once at most. It is empty if no factor is tested.
  std::vector<double> distinct;
  // How many of its copies were drawn at all. It is empty if there are no counts.
  std::vector<double> n_distinct;
};

}  // namespace coppice::forest
