// Turns R objects into the core's plain views. A model may have been edited or damaged since it was
// fitted, so each reader checks what it is handed. Views last as long as the R object does.
#pragma once

#include <Rcpp/Lightest>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/table.h"
#include "support/span.h"
#include "support/tasks.h"
#include "tree/cases.h"

namespace coppice::glue {

inline constexpr std::size_t kAnySize = SIZE_MAX;

// An R error that blames the part called `name`, unless `sound`.
void require(bool sound, const char* name);

// The element called `name`, or NULL if the list has none.
SEXP field(SEXP list, const char* name);

Span<const double> reals(SEXP list, const char* name, std::size_t size = kAnySize);
Span<const int> integers(SEXP list, const char* name, std::size_t size = kAnySize);
double real(SEXP list, const char* name);
std::size_t count(SEXP list, const char* name);
// As count(), for a number of rows. With counts that may pass the range of integers.
std::size_t row_count(SEXP list, const char* name);
bool flag(SEXP list, const char* name);

// An enumerator, given by its position from 0, in an enumeration that ends with `last`.
template <class Enum>
Enum choice(SEXP list, const char* name, Enum last) {
  const std::size_t position = count(list, name);
  require(position <= static_cast<std::size_t>(last), name);
  return static_cast<Enum>(position);
}

// A vector for R of property(item) for each item.
template <class Value, class Items, class Property>
std::vector<Value> each(const Items& items, Property property) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(static_cast<Value>(property(item)));
  return values;
}

// R's codes 1, ..., n_values as 0, ..., n_values - 1.
std::vector<std::uint32_t> indices(SEXP list, const char* name, std::size_t n_values,
                                   std::size_t size = kAnySize);

// Hands out consecutive pieces of a vector.
template <class T>
class Pieces {
 public:
  Pieces(Span<const T> all, const char* name) : rest_(all), name_(name) {}

  Span<const T> take(int size) {
    require(size >= 0 && static_cast<std::size_t>(size) <= rest_.size(), name_);
    const Span<const T> piece = rest_.first(size);
    rest_ = rest_.from(size);
    return piece;
  }
  T next() { return take(1)[0]; }

 private:
  Span<const T> rest_;
  const char* name_;
};

// These read what new_table(), read_rows() and new_execution() make in R.
Table read_table(SEXP table);
// The field `weights`, which the caller in R must already have multiplied by any counts.
Weights read_weights(SEXP input, std::size_t n_rows);
// The field `counts`, which may be NULL and may hold zeros.
Counts read_counts(SEXP input, std::size_t n_rows);
Execution read_execution(SEXP execution);

// What a single tree is fitted to.
struct Training {
  Table table;
  std::vector<Sample> samples;  // one for each row that has weight
  std::size_t n_classes;        // 0 for numbers
  Cases cases;
};
// `response` is from core_response() in R. `input` has the `table`, the samples' `weights` and, if
// they are not all 1, each row's `counts` and `relative` weight.
Training read_training(SEXP input, SEXP response);

// A matrix whose cells are not initialised.
Rcpp::NumericVector new_matrix(std::size_t n_rows, std::size_t n_columns);
// A matrix whose rows lie end to end in `values`.
Rcpp::NumericVector write_rows(const std::vector<double>& values, std::size_t n_columns);

}  // namespace coppice::glue
