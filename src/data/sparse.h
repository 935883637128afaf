#pragma once

#include <cstddef>
#include <vector>

#include "support/span.h"

namespace coppice {

// A view of a numeric predictor that is zero in all but the listed rows. Zero is a number here as
// anywhere, and a missing value is listed as NaN.
struct SparseColumn {
  Span<const int> rows;  // ascending, from 0
  Span<const double> values;
};

using SparseColumns = std::vector<SparseColumn>;

}  // namespace coppice
