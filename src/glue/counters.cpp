#include "ensemble/walk.h"
#include "glue/glue.h"
#include "methods/mars/forward.h"
#include "split/word_scan.h"
#include "support/vectors.h"

// How often the core has taken each path that a test can force, since the package was loaded.
Rcpp::List cpp_path_counts() {
  using namespace coppice;
  using Rcpp::Named;
  const auto read = [](const Counter& counter) { return static_cast<double>(counter.load()); };
  return Rcpp::List::create(
      Named("table") = read(n_table_scans), Named("sort") = read(n_sort_scans),
      Named("bound") = read(n_bound_scans), Named("word") = read(n_word_scans),
      Named("flat") = read(ensemble::n_flat_walks),
      Named("mars_cached") = read(mars::n_cached_searches),
      Named("mars_fresh") = read(mars::n_fresh_searches));
}

// Allows no vectors wider than the VectorWidth at this position, and gives the one now in use.
int cpp_limit_vectors(int widest) {
  using namespace coppice;
  glue::require(widest >= 0 && widest <= static_cast<int>(VectorWidth::avx512), "widest");
  widest_allowed_vectors = static_cast<VectorWidth>(widest);
  return static_cast<int>(vector_width());
}
