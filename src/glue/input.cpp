// Reads the fields of R's lists, and the rows that they hold.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "glue/glue.h"
#include "glue/matrix.h"

namespace coppice::glue {
namespace {

// Up to this, a double holds every whole number.
constexpr double kMostRows = 0x1p53;

SEXP vector_field(SEXP list, const char* name, int type, std::size_t size) {
  SEXP values = field(list, name);
  require(TYPEOF(values) == type, name);
  require(size == kAnySize || static_cast<std::size_t>(Rf_xlength(values)) == size, name);
  return values;
}

Column read_column(SEXP values, std::size_t n_rows, int n_levels, bool nominal) {
  require(static_cast<std::size_t>(Rf_xlength(values)) == n_rows && n_levels >= 0, "columns");
  const bool is_factor = nominal || n_levels > 0;
  if (TYPEOF(values) == REALSXP && !is_factor) return Column(REAL(values));
  require(TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP, "columns");
  const int* codes = TYPEOF(values) == INTSXP ? INTEGER(values) : LOGICAL(values);
  if (!is_factor) return {codes, Scale::numeric, 0};
  const auto is_code = [&](int code) { return code > 0 ? code <= n_levels : code == NA_INTEGER; };
  require(std::all_of(codes, codes + n_rows, is_code), "factor codes");
  return {codes, nominal ? Scale::nominal : Scale::ordered, static_cast<std::uint32_t>(n_levels)};
}

Weights read_relative_weights(SEXP input, std::size_t n_rows) {
  if (Rf_isNull(field(input, "relative"))) return Weights();
  const Span<const double> values = reals(input, "relative", n_rows);
  require(std::all_of(values.begin(), values.end(), [](double x) { return x >= 0; }), "relative");
  return Weights(values.data());
}

}  // namespace

void require(bool sound, const char* name) {
  if (!sound) Rcpp::stop("The model or its data is damaged: `%s` is not valid.", name);
}

SEXP field(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP, name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Span<const double> reals(SEXP list, const char* name, std::size_t size) {
  SEXP values = vector_field(list, name, REALSXP, size);
  return {REAL(values), static_cast<std::size_t>(Rf_xlength(values))};
}

Span<const int> integers(SEXP list, const char* name, std::size_t size) {
  SEXP values = vector_field(list, name, INTSXP, size);
  return {INTEGER(values), static_cast<std::size_t>(Rf_xlength(values))};
}

double real(SEXP list, const char* name) {
  SEXP value = field(list, name);
  require((TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP) && Rf_xlength(value) == 1, name);
  const double number = Rf_asReal(value);
  require(!std::isnan(number), name);
  return number;
}

std::size_t count(SEXP list, const char* name) {
  const double value = real(list, name);
  require(value >= 0, name);
  return static_cast<std::size_t>(std::min<double>(value, INT32_MAX));
}

std::size_t row_count(SEXP list, const char* name) {
  const double value = real(list, name);
  require(value >= 0, name);
  return static_cast<std::size_t>(std::min(value, kMostRows));
}

bool flag(SEXP list, const char* name) {
  return LOGICAL(vector_field(list, name, LGLSXP, 1))[0] == TRUE;
}

std::vector<std::uint32_t> indices(SEXP list, const char* name, std::size_t n_values,
                                   std::size_t size) {
  const Span<const int> codes = integers(list, name, size);
  std::vector<std::uint32_t> result(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    require(codes[i] >= 1 && static_cast<std::size_t>(codes[i]) <= n_values, name);
    result[i] = static_cast<std::uint32_t>(codes[i] - 1);
  }
  return result;
}

Table read_table(SEXP table) {
  SEXP columns = vector_field(table, "columns", VECSXP, kAnySize);
  const R_xlen_t n_columns = Rf_xlength(columns);
  const Span<const int> n_levels = integers(table, "n_levels", n_columns);
  const int* nominal = LOGICAL(vector_field(table, "nominal", LGLSXP, n_columns));
  Table result{count(table, "n_rows"), {}};
  MatrixColumns matrix = read_matrix(field(table, "matrix"), result.n_rows);
  result.columns = std::move(matrix.dense);
  if (!matrix.sparse.empty()) {
    require(n_columns == 0, "columns");
    result.sparse = std::make_shared<SparseColumns>(std::move(matrix.sparse));
    for (const SparseColumn& column : *result.sparse) result.columns.emplace_back(&column);
  }
  result.columns.reserve(n_columns);
  for (R_xlen_t j = 0; j < n_columns; ++j) {
    result.columns.push_back(
        read_column(VECTOR_ELT(columns, j), result.n_rows, n_levels[j], nominal[j] == TRUE));
  }
  return result;
}

Weights read_weights(SEXP input, std::size_t n_rows) {
  if (Rf_isNull(field(input, "weights"))) return Weights();
  return Weights(reals(input, "weights", n_rows).data());
}

Counts read_counts(SEXP input, std::size_t n_rows) {
  if (Rf_isNull(field(input, "counts"))) return {};
  const Span<const double> counts = reals(input, "counts", n_rows);
  double total = 0;
  for (const double n : counts) {
    total += n;
    require(n >= 0 && n == std::floor(n) && total <= kMostRows, "counts");
  }
  return Counts(counts.data());
}

Execution read_execution(SEXP execution) {
  SEXP progress = field(execution, "progress");
  const auto watch = [progress](std::size_t n_done, std::size_t n_tasks) {
    Rcpp::checkUserInterrupt();
    if (Rf_isNull(progress)) return;
    const Rcpp::Function report(progress);
    report(static_cast<double>(n_done), static_cast<double>(n_tasks));
  };
  return {std::max<std::size_t>(1, count(execution, "threads")), watch};
}

Training read_training(SEXP input, SEXP response) {
  Table table = read_table(field(input, "table"));
  const std::size_t n_rows = table.n_rows;
  const Weights weights = read_weights(input, n_rows);
  const Span<const double> values = reals(response, "values", n_rows);
  const Cases cases{read_relative_weights(input, n_rows), read_counts(input, n_rows)};
  Training result{std::move(table), {}, count(response, "n_classes"), cases};
  const auto n_classes = static_cast<double>(result.n_classes);
  result.samples.reserve(n_rows);
  for (Row row = 0; row < n_rows; ++row) {
    const double value = values[row];
    require(n_classes == 0 || (value >= 0 && value < n_classes), "values");
    const auto label = static_cast<std::uint32_t>(n_classes == 0 ? 0 : value);
    if (weights[row] > 0) result.samples.push_back({row, label, weights[row], value});
  }
  require(!result.samples.empty(), "weights");
  return result;
}

}  // namespace coppice::glue
