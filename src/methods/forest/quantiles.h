#pragma once

#include <optional>
#include <vector>

#include "methods/forest/neighbours.h"

namespace coppice::forest {

// Where in a row's distribution its quantiles are read.
struct QuantileLevels {
  std::vector<double> levels;
  // A distribution holds only the responses of a few neighbours, and new ones often fall outside
  // them all. So calibrated levels may be any number, and beyond the 5% at either end the quantiles
  // go on in a straight line. Its slope is the distance between those ends, plus this much. Raw
  // levels have no value here.
  std::optional<double> least_slope;
};

// A row's distribution is that of its neighbours' responses, weighted by their votes.
class QuantileForest {
 public:
  QuantileForest(const ensemble::Ensemble& forest, const Table& training, const Response& response,
                 const ensemble::SamplingPlan& plan, Span<const ensemble::TreeSeed> seeds,
                 const Execution& execution);

  // For each of the probabilities, the level that the training responses fall below that often, out
  // of bag. The raw distributions are too wide in the middle, and too short in the tails.
  QuantileLevels calibrate(Span<const double> probabilities, const Execution& execution) const;

  // Writes a column for each of the levels. With `is_out_of_bag`, the table is the training table,
  // and a row that every tree saw gets NaN.
  void predict(const Table& table, bool is_out_of_bag, const QuantileLevels& levels,
               double* quantiles, const Execution& execution) const;

 private:
  // Calls visit(row, its Distribution), on threads, for each row that has one.
  template <class Visit>
  void for_each_distribution(const Table& table, bool is_out_of_bag, const Execution& execution,
                             Visit visit) const;

  const Table& training_;
  const Response& response_;
  std::vector<double> values_;  // the distinct responses, ascending
  Neighbourhoods neighbourhoods_;
};

}  // namespace coppice::forest
