// M5' (Quinlan, 1992; Wang and Witten, 1997): a regression tree with linear models in its leaves.
#pragma once

#include "methods/leaf/problem.h"

namespace coppice::leaf::m5 {

struct Control {
  bool prunes;
  double smoothing;  // how many rows a node's model counts for, against those of its child
};

ModelTree fit(const Problem& problem, const Control& control, const Execution& execution);

}  // namespace coppice::leaf::m5
