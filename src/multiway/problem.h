#pragma once

#include <cstddef>
#include <vector>

#include "data/ranks.h"
#include "data/table.h"

namespace coppice::multiway {

// The predictors that a multiway tree is grown on.
struct Problem {
  const Table& table;
  const RankedTable& ranks;
  std::size_t n_classes;  // 0 for numbers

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
};

}  // namespace coppice::multiway
