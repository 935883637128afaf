// Boosts for a given number of rounds, or until the loss on held-out rows stops falling.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "methods/boost/booster.h"

namespace coppice::boost {

struct Plan {
  // Each recipe is run once for each fold. Without held-out rows, there is one of each.
  std::vector<Settings> recipes;
  std::vector<RowRoles> folds;
  std::size_t n_bins;
  std::size_t most_rounds;
  std::uint32_t seed;
  // For a run that goes on from an earlier one: see Booster.
  std::size_t first_round = 0;
  const double* sums = nullptr;
};

struct RecipeFit {
  // The mean losses over the folds, after each round that was run.
  std::vector<double> fitted_losses, held_out_losses;
  // The round with the least held-out loss, or else the last. It counts from 1.
  std::size_t n_rounds = 0;
  // For each fold, for each round that was run, a tree for each output.
  std::vector<ensemble::GrownTree> trees;
  // For each fold, what Booster::take_sums() gives.
  std::vector<AlignedArray<double>> sums;
};

std::vector<RecipeFit> fit(const Predictors& predictors, const Objective& objective,
                           const Plan& plan, const Execution& execution);

}  // namespace coppice::boost
