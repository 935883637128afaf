// A sample's weight is the product of two things: the number of rows that it stands for, which are
// called its cases here, and the relative weight of each. Scores and predictions use the product.
// Limits on size count cases, and measures of evidence use Kish's (1965) effective sample size.
#pragma once

#include "data/counts.h"
#include "data/sample.h"

namespace coppice {

struct Cases {
  // By row: the relative weight of each of its cases, and how many it has at the root.
  Weights relative{};
  Counts counts{};

  bool is_weighted() const { return !relative.are_unit(); }

  // This need not be whole, since a row that lacks a value is divided among branches.
  double of(const Sample& sample) const {
    return is_weighted() ? sample.weight / relative[sample.row] : sample.weight;
  }

  double total(Samples samples) const {
    double sum = 0;
    for (const Sample& sample : samples) sum += of(sample);
    return sum;
  }

  // The sum of the squared weights of the sample's cases.
  double squared_weight(const Sample& sample) const { return sample.weight * relative[sample.row]; }

  // Dividing the samples' weight by this gives their effective size, (sum of w)^2 / (sum of w^2).
  double weight_per_effective_case(Samples samples) const {
    if (!is_weighted() || samples.empty()) return 1;
    double weight = 0;
    double squares = 0;
    for (const Sample& sample : samples) {
      weight += sample.weight;
      squares += squared_weight(sample);
    }
    return squares > 0 ? squares / weight : 1;
  }
};

}  // namespace coppice
