// The pairs of rows behind Harrell's concordance, counted in time n log n.
#pragma once

#include <vector>

#include "support/span.h"

namespace coppice {

// A row is at risk after its start, up to and including its time.
struct SurvivalRows {
  Span<const double> start, time, status, risk, weights;
};

// A row with an event makes a pair with each row that is at risk at that time and has no event
// then. The pair is concordant if the row with the event has the higher risk, and a tie counts
// half. These are, for each row, the weight of all its partners on either side of a pair, and of
// the concordant ones.
struct SurvivalPairs {
  std::vector<double> all, concordant;
};

SurvivalPairs count_survival_pairs(const SurvivalRows& rows);

}  // namespace coppice
