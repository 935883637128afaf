#include "methods/forest/standard_errors.h"

#include <algorithm>
#include <cmath>

namespace coppice::forest {

void predict_standard_errors(const Neighbourhoods& neighbourhoods, Span<const double> variances,
                             std::size_t width, const Table& table, bool is_out_of_bag,
                             double* errors, const Execution& execution) {
  std::fill_n(errors, table.n_rows * width, NAN);
  const std::size_t n_ranks = variances.size() / width;
  const auto visit = [&](std::size_t row, RankShares& shares, Worker& /*worker*/) {
    std::vector<double> sums(width);
    double n_trees = 0;
    shares.drain([&](Rank rank, double share) {
      n_trees += share;
      for (std::size_t k = 0; k < width; ++k) {
        sums[k] += share * share * variances[k * n_ranks + rank];
      }
    });
    for (std::size_t k = 0; k < width; ++k) {
      errors[k * table.n_rows + row] = std::sqrt(sums[k]) / n_trees;
    }
  };
  neighbourhoods.for_each(table, is_out_of_bag, execution, visit);
}

}  // namespace coppice::forest
