#pragma once

#include <cstddef>
#include <vector>

#include "support/span.h"

namespace coppice {

// Orders a factor's levels when each has several means, by its score on the first principal
// component of those means (Coppersmith, Hong and Hosking, 1999).
class PrincipalScores {
 public:
  // Each level has `totals.size()` weighted sums, which start `stride` apart in `sums`. `totals`
  // and `weight` are those of the whole node.
  void score(const double* sums, std::size_t stride, Span<const double> level_weights,
             Span<const double> totals, double weight, Span<double> scores);

 private:
  std::vector<double> axis_;
};

}  // namespace coppice
