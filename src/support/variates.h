// Draws from discrete distributions, in a time that does not grow with their parameters. Counts are
// whole numbers held in doubles, and may be as large as 1e15.
#pragma once

#include "support/random.h"

namespace coppice {

// The number of successes in `n` trials that each succeed with `probability`.
double draw_binomial(Random& random, double n, double probability);

// How many of `n` items that are drawn without replacement from `total` are among `marked` of them.
double draw_hypergeometric(Random& random, double n, double marked, double total);

// How many different items come up in `n` draws with replacement from `total`. Beyond a few dozen
// draws it is a normal variate with the exact mean and variance.
double draw_distinct(Random& random, double n, double total);

}  // namespace coppice
