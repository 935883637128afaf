#include "glue/glue.h"
#include "methods/mars/forward.h"
#include "split/splitter.h"

// How often the core has taken each path that a test can force, since the package was loaded.
Rcpp::List cpp_path_counts() {
  using namespace coppice;
  using Rcpp::Named;
  const auto read = [](const Counter& counter) { return static_cast<double>(counter.load()); };
  return Rcpp::List::create(
      Named("table") = read(n_table_scans), Named("sort") = read(n_sort_scans),
      Named("bound") = read(n_bound_scans), Named("mars_cached") = read(mars::n_cached_searches),
      Named("mars_fresh") = read(mars::n_fresh_searches));
}
