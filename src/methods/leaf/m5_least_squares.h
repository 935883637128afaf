// Weighted least squares on terms, from sums that can be pooled.
#pragma once

#include <cstddef>
#include <vector>

#include "data/sample.h"
#include "methods/leaf/model.h"
#include "support/tasks.h"

namespace coppice::leaf {

// The means and centred cross-products of some terms and, last, the response.
struct Moments {
  std::size_t n_samples = 0;
  double weight = 0;
  std::vector<double> means;
  std::vector<double> products;  // a square matrix

  // Takes in other rows' moments of the same terms.
  void pool(const Moments& other);
};

Moments measure_moments(const Table& table, Span<const Term> terms, Samples samples,
                        Worker& worker);

struct LinearFit {
  LeafModel model;
  double squared_error;
  bool is_exact;  // whether the error may be nothing but rounding
};

// Leaves out the terms that are constant or collinear with earlier ones. Then drops the least
// useful term, again and again, while its F statistic is below `least_f`. The degrees of freedom
// come from `n_rows`, the number of rows that the samples stand for.
LinearFit fit_linear(Span<const Term> terms, const Moments& moments, std::size_t n_rows,
                     double least_f, Worker& worker);

}  // namespace coppice::leaf
