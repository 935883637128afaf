// Grows and prunes a multiway tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/folds.h"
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
  // Reduced-error pruning holds out the last of these.
  Folds folds;
  // If not 0, the rows in ID3's first window, and the most that each round adds.
  std::size_t window = 0;
  std::uint64_t seed = 0;
  std::size_t threads = 1;
};

struct Fit {
  GrownTree grown;
  // Of all the samples, whichever of them the tree was grown on.
  NodeSummaries summaries;
  // The rows that it was grown on, if those are not all.
  std::vector<Row> growing_rows;
};

Fit fit(const SearchProblem& problem, std::vector<Sample> samples, const Control& control,
        Chooser& chooser, Worker& worker);

}  // namespace coppice::multiway
