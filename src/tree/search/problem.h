#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "data/ranks.h"
#include "data/table.h"
#include "tree/cases.h"

namespace coppice {

// The predictors among which a split is sought, as values and as ranks. One of these is shared by
// all the threads of a fit.
class SearchProblem {
 public:
  SearchProblem(const Table& predictors, const RankedTable& ranked, std::size_t class_count,
                Cases row_cases = {})
      : table(predictors),
        ranks(ranked),
        n_classes(class_count),
        cases(row_cases),
        values_(ranked.size()) {}

  const Table& table;
  const RankedTable& ranks;
  std::size_t n_classes;  // 0 for numbers
  Cases cases;

  // The value of each of a column's ranks.
  std::vector<double> values_by_rank(Variable variable) const {
    std::vector<double> values(ranks[variable].n_ranks + std::size_t{1});
    ranks[variable].read([&](const auto* rank_of) {
      for (Row row = 0; row < table.n_rows; ++row) {
        values[rank_of[row]] = table.columns[variable][row];
      }
    });
    return values;
  }

  // The same, kept for all threads once one has asked.
  const std::vector<double>& kept_values_by_rank(Variable variable) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (values_[variable].empty()) values_[variable] = values_by_rank(variable);
    return values_[variable];
  }

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::vector<double>> values_;
};

}  // namespace coppice
