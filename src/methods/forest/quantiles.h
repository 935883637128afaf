#pragma once

#include <cstdint>
#include <vector>

#include "ensemble/ensemble.h"
#include "methods/forest/grower.h"
#include "support/grouping.h"

namespace coppice::forest {

// Meinshausen's (2006) conditional distribution: each tree shares one vote among the rows that it
// grew a leaf from, in proportion to their weights there.
class QuantileForest {
 public:
  QuantileForest(const ensemble::Ensemble& forest, const Table& training, const Response& response,
                 const ensemble::SamplingPlan& plan, Span<const ensemble::TreeSeed> seeds,
                 const Execution& execution);

  // Replaces each probability, in ascending order, by the level that the training responses fall
  // below that often, out of bag. Averaging over trees makes the raw distributions too wide.
  void calibrate(Span<double> probabilities, Weights weights, const Execution& execution) const;

  // Writes a column for each of the probabilities, which ascend.
  void predict(const Table& table, Span<const double> probabilities, double* quantiles,
               const Execution& execution) const;

 private:
  struct Member {
    Rank rank;  // of its response
    float share;
  };

  // For each training row, the share of its out-of-bag distribution that lies below its response,
  // or NaN if it has none. These are uniform if the distributions are right.
  std::vector<double> out_of_bag_levels(const Execution& execution) const;

  const ensemble::Ensemble& forest_;
  const Table& training_;
  std::vector<Rank> rank_of_row_;
  std::vector<double> value_of_rank_;
  std::vector<Grouping<Member>> leaves_;
  ensemble::OutOfBag out_of_bag_;
};

}  // namespace coppice::forest
