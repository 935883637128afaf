// What R asks about a table's rows and columns.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "data/fingerprint.h"
#include "glue/matrix.h"

using namespace coppice;

namespace {

bool is_number_type(SEXP values) {
  return TYPEOF(values) == REALSXP || TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP;
}

// A factor gives its codes.
Column read_numbers(SEXP values) {
  if (TYPEOF(values) == REALSXP) return Column(REAL(values));
  return {TYPEOF(values) == INTSXP ? INTEGER(values) : LOGICAL(values), Scale::numeric, 0};
}

std::vector<Column> read_columns(const Rcpp::List& columns, int n_rows) {
  return glue::each<Column>(columns, [=](SEXP values) {
    glue::require(is_number_type(values) && Rf_xlength(values) == n_rows, "columns");
    return read_numbers(values);
  });
}

// A double holds 53 bits exactly.
double as_double(std::uint64_t hash) { return static_cast<double>(hash >> 11); }

// The text of a character vector or a factor in one row.
SEXP label_at(SEXP values, R_xlen_t row) {
  if (TYPEOF(values) == STRSXP) return STRING_ELT(values, row);
  SEXP levels = Rf_getAttrib(values, R_LevelsSymbol);
  const int code = INTEGER(values)[row];
  const bool is_level = TYPEOF(levels) == STRSXP && code >= 1 && code <= Rf_xlength(levels);
  return is_level ? STRING_ELT(levels, code - 1) : NA_STRING;
}

bool has_labels(SEXP values) { return TYPEOF(values) == STRSXP || Rf_isFactor(values) == TRUE; }

bool are_equal(SEXP a, SEXP b) {
  const R_xlen_t n_rows = Rf_xlength(a);
  if (Rf_xlength(b) != n_rows || has_labels(a) != has_labels(b)) return false;
  R_xlen_t row = 0;
  if (has_labels(a)) {
    // R keeps one copy of each string.
    while (row < n_rows && label_at(a, row) == label_at(b, row)) ++row;
  } else if (is_number_type(a) && is_number_type(b)) {
    const Column x = read_numbers(a);
    const Column y = read_numbers(b);
    while (row < n_rows && (x[row] == y[row] || (std::isnan(x[row]) && std::isnan(y[row])))) ++row;
  }
  return row == n_rows;
}

}  // namespace

// The rows, counted from one, in which every predictor is missing.
std::vector<int> cpp_blank_rows(SEXP table) {
  const Table predictors = glue::read_table(table);
  std::vector<int> blank;
  for (std::size_t row = 0; row < predictors.n_rows; ++row) {
    const auto is_missing = [row](const Column& x) { return std::isnan(x[row]); };
    if (std::all_of(predictors.columns.begin(), predictors.columns.end(), is_missing)) {
      blank.push_back(static_cast<int>(row + 1));
    }
  }
  return blank;
}

// Whether each column holds the same numbers or labels as `values`.
std::vector<bool> cpp_equal_columns(const Rcpp::List& columns, SEXP values) {
  return glue::each<bool>(columns, [=](SEXP column) { return are_equal(column, values); });
}

// See fingerprint() in R.
Rcpp::List cpp_fingerprint(SEXP matrix, const Rcpp::List& columns, const Rcpp::List& vectors,
                           int n_rows) {
  glue::require(n_rows >= 0, "n_rows");
  auto [dense, sparse] = glue::read_matrix(matrix, n_rows);
  for (const Column& x : read_columns(columns, n_rows)) dense.push_back(x);
  const Fingerprint found =
      fingerprint(sparse, {static_cast<std::size_t>(n_rows), dense}, read_columns(vectors, n_rows));
  using Rcpp::Named;
  return Rcpp::List::create(Named("set") = as_double(found.set),
                            Named("order") = as_double(found.order),
                            Named("columns") = glue::each<double>(found.columns, as_double),
                            Named("vectors") = glue::each<double>(found.vectors, as_double));
}

// A number for each label, which does not depend on the others. They must be in UTF-8.
std::vector<double> cpp_hash_labels(const std::vector<std::string>& labels) {
  return glue::each<double>(labels, [](const std::string& x) { return as_double(hash_text(x)); });
}

// bit64 keeps each whole number in the bits of a double, and the least one stands for NA.
std::vector<double> cpp_read_integer64(const Rcpp::NumericVector& bits) {
  std::vector<double> values(bits.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::int64_t value = 0;
    std::memcpy(&value, bits.begin() + i, sizeof value);
    values[i] = value == INT64_MIN ? NA_REAL : static_cast<double>(value);
  }
  return values;
}
