// Kohavi's (1996) tree with naive Bayes models in its leaves.
#pragma once

#include "methods/leaf/problem.h"

namespace coppice::leaf::nbtree {

// A split must lower a node's estimated error by more than the share `least_saving`.
ModelTree fit(const Problem& problem, double least_saving, const Execution& execution);

}  // namespace coppice::leaf::nbtree
