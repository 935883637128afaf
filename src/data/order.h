#pragma once

#include <vector>

#include "data/table.h"
#include "support/sort.h"
#include "support/span.h"
#include "support/tasks.h"

namespace coppice {

// A column's rows in the order of their values. Each item has a rank for its key and a row for its
// position.
struct SortedColumn {
  std::vector<Keyed> items;
  std::size_t n_missing = 0;

  Span<const Keyed> missing() const { return Span<const Keyed>(items).first(n_missing); }
  Span<const Keyed> observed() const { return Span<const Keyed>(items).from(n_missing); }
};

// For methods that sweep along whole columns. Rows of no weight are left out.
std::vector<SortedColumn> sort_table(const Table& table, Weights weights,
                                     const Execution& execution);

}  // namespace coppice
