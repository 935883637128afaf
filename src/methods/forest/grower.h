#pragma once

#include <vector>

#include "ensemble/ensemble.h"
#include "methods/forest/problem.h"

namespace coppice::forest {

// Grows a tree for each seed, and records its bag in `out_of_bag`.
std::vector<ensemble::GrownTree> grow_trees(const Table& table, const Response& response,
                                            const ensemble::SamplingPlan& plan,
                                            const Control& control,
                                            Span<const ensemble::TreeSeed> seeds,
                                            ensemble::OutOfBag& out_of_bag,
                                            const Execution& execution);

}  // namespace coppice::forest
