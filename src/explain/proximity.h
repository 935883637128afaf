#pragma once

#include "ensemble/ensemble.h"
#include "ensemble/sampling.h"

namespace coppice::ensemble {

// Writes, for each pair of rows, the share of the trees in which they reach the same leaf. With
// `out_of_bag`, only the trees that saw neither count, and a pair without one gets 0.
void proximity(const Ensemble& ensemble, const Table& table, const OutOfBag* out_of_bag,
               double* matrix, const Execution& execution);

}  // namespace coppice::ensemble
