// Grows and prunes a multiway tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "methods/multiway/grower.h"
#include "prune/error_based.h"
#include "tree/summaries.h"

namespace coppice::multiway {

enum class Pruning : std::uint8_t {
  none,
  collapse,  // only the subtrees that get no more training rows right than a leaf would
  error_based,
  reduced_error
};

struct Control {
  Limits limits;
  Pruning pruning = Pruning::none;
  ErrorBasedRules error_based;
  // See Spreading.
  double least_fraction = 0;
  // For reduced-error pruning, how much of each row's count is held out.
  std::vector<double> held_out;
  // If not 0, the rows in ID3's first window, and the most that each round adds.
  std::size_t window = 0;
  // How much of each of `counts` is among `size` rows drawn without replacement. It is called on
  // the calling thread.
  std::function<std::vector<double>(const std::vector<double>& counts, double size)> draw;
  std::size_t threads = 1;
};

struct Fit {
  GrownTree grown;
  // Of all the samples, whichever of them the tree was grown on.
  NodeSummaries summaries;
  // How much of each row's count it was grown on, if that may not be all.
  std::vector<double> growing_counts;
};

Fit fit(const SearchProblem& problem, std::vector<Sample> samples, const Control& control,
        Chooser& chooser, Worker& worker);

}  // namespace coppice::multiway
