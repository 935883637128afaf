// The patient rule induction method (Friedman and Fisher, 1999): one box after another, each from
// the rows that the earlier ones left.
#pragma once

#include <vector>

#include "data/folds.h"
#include "methods/prim/peel.h"

namespace coppice::prim {

struct Control {
  std::size_t most_boxes = 1;
  std::size_t least_rows = 1;
  // A box is chosen if no smaller one beats it by this many standard errors.
  double n_errors = 0;
  // See Refiner::drop_redundant_faces().
  bool simplifies = true;
  double least_t = 0;
  // The shares of the whole weight at which the first boxes are to be taken, or NaN to choose.
  Span<const double> supports;
  Folds folds;
};

struct Estimate {
  double mean;
  double error;
};

struct Round {
  Trajectory path;
  // The mean of each step's box, from held-out rows if there are folds. It is NaN without any rows.
  std::vector<Estimate> estimates;
  std::size_t step = 0;
  Box box;  // has no face if the round found nothing, which ends the covering
};

std::vector<Round> fit(const Problem& problem, const Control& control, const Execution& execution);

}  // namespace coppice::prim
