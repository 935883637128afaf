#pragma once

#include "data/folds.h"
#include "glue/glue.h"

namespace coppice::glue {

// Reads `n_folds`, and `folds`, which has each row's fold from 1 and is empty if there are none.
inline Folds read_folds(SEXP control, std::size_t n_rows) {
  const std::size_t n_folds = count(control, "n_folds");
  return {n_folds, indices(control, "folds", n_folds, n_folds > 0 ? n_rows : 0)};
}

}  // namespace coppice::glue
