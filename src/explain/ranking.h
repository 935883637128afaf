// How well a score ranks the rows of one class above the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/span.h"

namespace coppice {

struct RankedRows {
  Span<const double> scores, weights;
  Span<const int> is_positive;
  Span<const std::uint32_t> descending;  // the rows, from the highest score down
  Span<const std::uint32_t> folds;       // from 0
  std::size_t n_folds;
};

// An area is NaN if the rows cannot give it. A row's influence is the derivative of the area with
// respect to its weight, from which standard errors are made.
struct Area {
  double value = 0;
  std::vector<double> influence;
};

// The area under the ROC curve: the share of the pairs of a positive and a negative row in which
// the positive one scores higher. A tie counts half. Pairs are formed only within a fold.
Area roc_area(const RankedRows& rows);

// The area under the precision-recall curve, as the average precision: the mean, over the positive
// rows, of the share of positives among the rows that score at least as high.
Area precision_recall_area(const RankedRows& rows);

}  // namespace coppice
