#include "split/principal_scores.h"

#include <algorithm>
#include <numeric>

namespace coppice {

// By power iteration. It starts from an uneven axis, so that no symmetry traps it.
void PrincipalScores::score(const double* sums, std::size_t stride,
                            Span<const double> level_weights, Span<const double> totals,
                            double weight, Span<double> scores) {
  constexpr int kIterations = 4;
  axis_.resize(totals.size());
  for (std::size_t k = 0; k < axis_.size(); ++k) axis_[k] = 1.0 / static_cast<double>(k + 1);
  const auto along_axis = [&](const double* values) {
    return std::inner_product(axis_.begin(), axis_.end(), values, 0.0);
  };
  for (int iteration = 0;; ++iteration) {
    const double centre = along_axis(totals.data()) / weight;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      scores[i] = along_axis(sums + i * stride) / level_weights[i] - centre;
    }
    if (iteration == kIterations) return;
    std::fill(axis_.begin(), axis_.end(), 0.0);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double score = scores[i] / weight;
      for (std::size_t k = 0; k < axis_.size(); ++k) axis_[k] += score * sums[i * stride + k];
    }
  }
}

}  // namespace coppice
