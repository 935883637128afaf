// Cross-validation folds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/sample.h"

namespace coppice {

struct FoldSamples {
  std::vector<Sample> training;
  std::vector<Sample> held_out;
};

struct Folds {
  std::size_t size = 0;
  std::vector<std::uint32_t> fold_of_row;

  FoldSamples divide(Samples samples, std::size_t fold) const {
    FoldSamples parts;
    for (const Sample& sample : samples) {
      (fold_of_row[sample.row] == fold ? parts.held_out : parts.training).push_back(sample);
    }
    return parts;
  }
};

// Adds up the folds' errors after each iteration, as far as the shortest of them goes.
inline std::vector<double> sum_over_folds(const std::vector<std::vector<double>>& errors) {
  std::vector<double> sums = errors.front();
  for (std::size_t fold = 1; fold < errors.size(); ++fold) {
    sums.resize(std::min(sums.size(), errors[fold].size()));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += errors[fold][i];
  }
  return sums;
}

}  // namespace coppice
