// Logistic model trees (Landwehr, Hall and Frank, 2005).
#pragma once

#include <cstdint>
#include <vector>

#include "data/folds.h"
#include "methods/leaf/problem.h"
#include "prune/cost_complexity.h"

namespace coppice::leaf::lmt {

// How many iterations of boosting a node gets.
enum class Stopping : std::uint8_t {
  fixed,
  cross_validated,  // as many as suit the root
  aic               // until Akaike's criterion first rises
};

struct Control {
  Stopping stopping;
  std::size_t n_iterations;  // or the most, if they are to be chosen
  double trim;
  bool prunes;  // if not, only the splits that save no training error go
  Folds folds;
};

struct Fit {
  ModelTree grown;
  std::size_t n_iterations;
  std::vector<PruningStep> steps;
  std::vector<HeldOutError> errors;  // of each step
};

Fit fit(const Problem& problem, const Control& control, const Execution& execution);

}  // namespace coppice::leaf::lmt
