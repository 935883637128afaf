// Reads a matrix of predictors in place: see R/rows-matrix.R.
#pragma once

#include "data/sparse.h"
#include "glue/glue.h"

namespace coppice::glue {

// One of the two is empty.
struct MatrixColumns {
  std::vector<Column> dense;
  SparseColumns sparse;
};

// `matrix` is a matrix of doubles, a dgCMatrix, or NULL.
MatrixColumns read_matrix(SEXP matrix, std::size_t n_rows);

}  // namespace coppice::glue
