#pragma once

#include "methods/forest/neighbours.h"

namespace coppice::forest {

// A prediction is a weighted mean of the neighbours' responses, so its variance is the sum of their
// variances times the squares of their weights. `variances` has a column for each output, with a
// number for each rank of the `neighbourhoods`. Writes a column of standard `errors` for each, with
// NaN for a row that has no trees.
void predict_standard_errors(const Neighbourhoods& neighbourhoods, Span<const double> variances,
                             std::size_t width, const Table& table, bool is_out_of_bag,
                             double* errors, const Execution& execution);

}  // namespace coppice::forest
