#pragma once

#include <cmath>

#include "data/folds.h"
#include "glue/glue.h"

namespace coppice::glue {

// Reads what core_folds() makes in R: `n_folds`, and either `folds`, which has each row's fold from
// 1, or the matrix `held_out`. `counts` are those of the same rows, from read_counts().
inline Folds read_folds(SEXP control, std::size_t n_rows, Counts counts = Counts()) {
  const std::size_t n_folds = count(control, "n_folds");
  if (Rf_isNull(field(control, "held_out"))) {
    return {n_folds, indices(control, "folds", n_folds, n_folds > 0 ? n_rows : 0), {}, counts};
  }
  const Span<const double> held_out = reals(control, "held_out", n_rows * n_folds);
  require(!counts.are_unit(), "counts");
  for (std::size_t fold = 0; fold < n_folds; ++fold) {
    for (std::size_t row = 0; row < n_rows; ++row) {
      const double inside = held_out[fold * n_rows + row];
      require(inside >= 0 && inside <= counts[row] && inside == std::floor(inside), "held_out");
    }
  }
  return {n_folds, {}, held_out, counts};
}

}  // namespace coppice::glue
