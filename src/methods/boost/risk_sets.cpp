#include "methods/boost/risk_sets.h"

#include <algorithm>
#include <numeric>

#include "support/vector_math.h"

namespace coppice::boost {

RiskSets::RiskSets(const double* times, const double* status, std::size_t n_rows)
    : status_(status), order_(n_rows) {
  std::iota(order_.begin(), order_.end(), 0);
  std::stable_sort(order_.begin(), order_.end(), [&](Row a, Row b) { return times[a] > times[b]; });
  bool has_event = false;
  for (std::size_t i = 0; i < n_rows; ++i) {
    has_event |= status[order_[i]] != 0;
    if (i + 1 < n_rows && !(has_event && times[order_[i + 1]] < times[order_[i]])) continue;
    ends_.push_back(i + 1);
    has_event = false;
  }
}

// Each event is compared with the mean risk of the rows at risk, and not with their total. That
// differs by a constant, and makes the loss 0 for equal scores, whatever the number of rows.
double RiskSets::evaluate(const double* scores, const double* risks, Weights weights,
                          Weights counts, double* hazards) const {
  std::vector<double> steps(hazards == nullptr ? 0 : ends_.size());
  double loss = 0;
  double weight_at_risk = 0;
  double total_risk = 0;
  std::size_t i = 0;
  for (std::size_t run = 0; run < ends_.size(); ++run) {
    double events = 0;
    for (; i < ends_[run]; ++i) {
      const Row row = order_[i];
      const double weight = weights[row] * counts[row];
      weight_at_risk += weight;
      total_risk += weight * risks[row];
      events += weight * status_[row];
      loss -= weight * status_[row] * scores[row];
    }
    if (events == 0) continue;
    loss += events * vector_log(total_risk / weight_at_risk);
    if (hazards != nullptr) steps[run] = events / total_risk;
  }
  if (hazards == nullptr) return loss;
  double hazard = 0;
  for (std::size_t run = steps.size(); run-- > 0;) {
    hazard += steps[run];
    for (const std::size_t first = run == 0 ? 0 : ends_[run - 1]; i > first;) {
      hazards[order_[--i]] = hazard;
    }
  }
  return loss;
}

}  // namespace coppice::boost
