// Predicts with many small trees by putting every test of a tree to every row. That is several
// times the tests of a walk, but a vector instruction makes eight at once and none waits for
// another.
#pragma once

#include "ensemble/ensemble.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// Whether a sweep can be used, and would be quicker than a walk. The results are the same.
bool suits_sweep(const Ensemble& ensemble, const Table& table);

// As predict().
void predict_by_sweep(const Ensemble& ensemble, const Table& table, double* scores,
                      const Execution& execution);

}  // namespace coppice::ensemble
