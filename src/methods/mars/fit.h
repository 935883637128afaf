// Multivariate adaptive regression splines (Friedman, 1991): both passes, and the choice of size.
#pragma once

#include <cstdint>
#include <vector>

#include "data/folds.h"
#include "methods/mars/forward.h"

namespace coppice::mars {

enum class Criterion : std::uint8_t { gcv, cross_validation, none };

struct Pruning {
  Criterion criterion = Criterion::gcv;
  std::size_t most_terms = 1;
  Folds folds;
};

struct Fit {
  std::vector<Term> terms;
  std::vector<double> coefficients;  // terms x responses
  // For each predictor, the rise in the residual sum of squares without its terms.
  std::vector<double> importance;
  // For the submodels with 1, 2, ... terms. `held_out` is a sum of squares over all folds.
  std::vector<double> rss;
  std::vector<double> gcv;
  std::vector<double> held_out;
  Stop stop = Stop::most_terms;
};

Fit fit(const Problem& problem, Weights weights, Counts counts, const Pruning& pruning,
        const Execution& execution);

}  // namespace coppice::mars
