#pragma once

#include <cstddef>

#include "data/ranks.h"
#include "data/sample.h"
#include "support/sort.h"
#include "tree/cases.h"

namespace coppice {

// The cuts of a column that leave enough cases on each side, in terms that the scan can use.
struct AllowedCuts {
  std::size_t count = 0;
  std::size_t min_low_rows = 0;
  std::size_t min_high_rows = 0;
  // If this is false, `count` is only a lower bound.
  bool is_count_exact = true;
};

// The scan limits the number of samples on each side of a cut, but methods limit their cases.
// This turns the one limit into the other, and counts the cuts that meet it.
class CutCounter {
 public:
  explicit CutCounter(Cases cases = {}) : cases_(cases) {}

  // Each side needs `least_cases(cases that have the variable)`.
  template <class LeastCases>
  AllowedCuts count(const RankedColumn& column, Samples samples, LeastCases least_cases) {
    const double n_cases = collect(column, samples);
    return allowed(least_cases(n_cases));
  }

 private:
  // The rows that share one value.
  struct Run {
    double n_cases;
    std::size_t n_rows;
  };

  double collect(const RankedColumn& column, Samples samples);
  void collect_by_table(const RankedColumn& column, Samples samples);
  void collect_by_sorting(const RankedColumn& column, Samples samples);
  AllowedCuts allowed(double least_cases) const;

  Cases cases_;
  Span<Run> runs_;  // in order of value
  Scratch<Run> run_store_;
  Scratch<Keyed> items_;
  KeySorter sorter_;
};

}  // namespace coppice
