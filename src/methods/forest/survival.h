// Survival forests. A leaf's value is a risk, so that every tool for numbers works on it. Its
// Kaplan-Meier curve lies in the tree's `mixtures`, leaf after leaf: the number of its event times,
// and a number for each. The whole part of that number is the time's place among the table's event
// times, from 0, and its fraction is half the share of the leaf that has its event then.
#pragma once

#include <memory>

#include "ensemble/ensemble.h"
#include "methods/forest/rule.h"

namespace coppice::forest {

std::unique_ptr<Rule> make_survival_rule(const Response& response);

// The rows whose curves are wanted. A row's curve is the mean of those of its leaves.
struct CurveRows {
  const ensemble::Ensemble& forest;
  std::size_t n_event_times;
  const Table& table;
  // If not null, each row is given only the trees that did not see it, or NaN if there are none.
  const ensemble::OutOfBag* out_of_bag;
};

// Writes a column of `survival` for each of some times, which are given in ascending order by how
// many of the event times they have reached.
void predict_survival(const CurveRows& rows, Span<const int> n_times_reached, double* survival,
                      const Execution& execution);

// For each of the `levels`, writes a column with the place, from 1, of the first event time after
// which a row's curve is at or below that level. It is NaN if the curve never is.
void find_crossings(const CurveRows& rows, Span<const double> levels, double* places,
                    const Execution& execution);

}  // namespace coppice::forest
