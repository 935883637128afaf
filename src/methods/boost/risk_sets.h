// Cox's partial likelihood, with Breslow's handling of ties. Its gradient is that of a Poisson loss
// in which each row's exposure is the baseline hazard up to its time. So boosting finds those
// exposures afresh before each round, and then goes on as for counts.
#pragma once

#include <cstddef>
#include <vector>

#include "data/sample.h"
#include "data/table.h"

namespace coppice::boost {

class RiskSets {
 public:
  // `status` is 1 for an event, and 0 for a censored time.
  RiskSets(const double* times, const double* status, std::size_t n_rows);

  // Returns the negative log partial likelihood of the rows, and writes each one's cumulative
  // baseline hazard to `hazards` unless that is null. `risks` are the exponentials of the `scores`.
  // A row's weight is its own times its count, and one of no weight takes no part.
  double evaluate(const double* scores, const double* risks, Weights weights, Weights counts,
                  double* hazards) const;

 private:
  const double* status_;
  std::vector<Row> order_;         // from the last time to the first
  std::vector<std::size_t> ends_;  // of the runs in that order, each of which ends with events
};

}  // namespace coppice::boost
