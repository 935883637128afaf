#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "support/span.h"

namespace coppice {

// A view of a numeric predictor that is zero in all but the listed rows. Zero is a number here as
// anywhere, and a missing value is listed as NaN.
struct SparseColumn {
  Span<const int> rows;  // ascending, from 0
  Span<const double> values;

  // How many of the listed rows come before this one.
  std::size_t n_listed_before(std::size_t row) const {
    return std::lower_bound(rows.begin(), rows.end(), static_cast<int>(row)) - rows.begin();
  }
  bool lists(std::size_t place, std::size_t row) const {
    return place < rows.size() && static_cast<std::size_t>(rows[place]) == row;
  }

  double operator[](std::size_t row) const {
    const std::size_t place = n_listed_before(row);
    return lists(place, row) ? values[place] : 0;
  }

  // Calls visit(row, value) for the listed rows in a range.
  template <class Visit>
  void for_each_listed(std::size_t first, std::size_t end, Visit visit) const {
    for (std::size_t i = n_listed_before(first);
         i < rows.size() && static_cast<std::size_t>(rows[i]) < end; ++i) {
      visit(static_cast<std::size_t>(rows[i]), values[i]);
    }
  }
};

using SparseColumns = std::vector<SparseColumn>;

}  // namespace coppice
