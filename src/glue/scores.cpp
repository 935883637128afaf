// Matrices of scores, which have a row for each row of the data and a column for each output.
#include <algorithm>
#include <cmath>

#include "glue/glue.h"

namespace coppice::glue {

Rcpp::NumericVector new_matrix(std::size_t n_rows, std::size_t n_columns) {
  Rcpp::NumericVector matrix(Rcpp::no_init(static_cast<R_xlen_t>(n_rows * n_columns)));
  matrix.attr("dim") = Rcpp::Dimension(n_rows, n_columns);
  return matrix;
}

Rcpp::NumericVector write_rows(const std::vector<double>& values, std::size_t n_columns) {
  const std::size_t n_rows = values.size() / n_columns;
  Rcpp::NumericVector matrix = new_matrix(n_rows, n_columns);
  double* cell = matrix.begin();
  for (std::size_t j = 0; j < n_columns; ++j) {
    for (std::size_t i = 0; i < n_rows; ++i) *cell++ = values[i * n_columns + j];
  }
  return matrix;
}

}  // namespace coppice::glue

// As values[rows, ] in R, but on threads. With a small tree, copying each row's leaf takes longer
// than finding it.
Rcpp::NumericMatrix cpp_take_rows(const Rcpp::NumericMatrix& values,
                                  const Rcpp::IntegerVector& rows, SEXP execution) {
  using namespace coppice;
  const int n_values = values.nrow();
  const auto is_row = [=](int row) { return row >= 1 && row <= n_values; };
  glue::require(std::all_of(rows.begin(), rows.end(), is_row), "nodes");
  const std::size_t n_rows = rows.size();
  Rcpp::NumericMatrix result(Rcpp::no_init(static_cast<int>(n_rows), values.ncol()));
  const int* const wanted = rows.begin();
  const double* const from = values.begin();
  double* const to = result.begin();
  run_tasks(glue::read_execution(execution).sized_for(static_cast<double>(result.size())),
            values.ncol(), [=](std::size_t j, Worker& /*worker*/) {
              for (std::size_t i = 0; i < n_rows; ++i) {
                to[j * n_rows + i] = from[j * n_values + wanted[i] - 1];
              }
            });
  return result;
}

// For each row, the first column that comes within `margin` of the row's greatest value, or NA if
// the row has a missing value.
Rcpp::IntegerVector cpp_first_greatest(const Rcpp::NumericMatrix& values, double margin) {
  const std::size_t n_rows = values.nrow();
  const std::size_t n_columns = values.ncol();
  Rcpp::IntegerVector result(values.nrow(), NA_INTEGER);
  for (std::size_t i = 0; i < n_rows && n_columns > 0; ++i) {
    const double* const row = values.begin() + i;
    double greatest = -HUGE_VAL;
    bool has_missing = false;
    for (std::size_t j = 0; j < n_columns; ++j) {
      greatest = std::max(greatest, row[j * n_rows]);
      has_missing |= std::isnan(row[j * n_rows]);
    }
    std::size_t first = 0;
    while (first + 1 < n_columns && row[first * n_rows] < greatest - margin) ++first;
    if (!has_missing) result.begin()[i] = static_cast<int>(first + 1);
  }
  return result;
}
