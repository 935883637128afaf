#include "glue/matrix.h"

namespace coppice::glue {
namespace {

SEXP slot(SEXP matrix, const char* name, int type) {
  SEXP values = Rf_getAttrib(matrix, Rf_install(name));
  require(TYPEOF(values) == type, "x");
  return values;
}

Span<const int> integer_slot(SEXP matrix, const char* name) {
  SEXP values = slot(matrix, name, INTSXP);
  return {INTEGER(values), static_cast<std::size_t>(Rf_xlength(values))};
}

SparseColumns read_sparse(SEXP matrix, std::size_t n_rows) {
  const Span<const int> starts = integer_slot(matrix, "p");
  SEXP numbers = slot(matrix, "x", REALSXP);
  Pieces<int> rows(integer_slot(matrix, "i"), "x");
  Pieces<double> values({REAL(numbers), static_cast<std::size_t>(Rf_xlength(numbers))}, "x");
  SparseColumns columns;
  for (std::size_t j = 1; j < starts.size(); ++j) {
    require(starts[j - 1] >= 0 && starts[j] >= starts[j - 1], "x");
    const int size = starts[j] - starts[j - 1];
    columns.push_back({rows.take(size), values.take(size)});
    int last = -1;
    for (const int row : columns.back().rows) {
      require(row > last && static_cast<std::size_t>(row) < n_rows, "x");
      last = row;
    }
  }
  return columns;
}

}  // namespace

MatrixColumns read_matrix(SEXP matrix, std::size_t n_rows) {
  if (Rf_isNull(matrix) == TRUE) return {};
  if (TYPEOF(matrix) != REALSXP) return {{}, read_sparse(matrix, n_rows)};
  require(Rf_isMatrix(matrix) == TRUE && static_cast<std::size_t>(Rf_nrows(matrix)) == n_rows, "x");
  MatrixColumns columns;
  for (int j = 0; j < Rf_ncols(matrix); ++j) columns.dense.emplace_back(REAL(matrix) + j * n_rows);
  return columns;
}

}  // namespace coppice::glue
