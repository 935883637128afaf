// The trees that cross-validation grows, one without each fold.
#pragma once

#include <cstddef>
#include <vector>

#include "data/folds.h"
#include "methods/cart/grower.h"
#include "methods/cart/screen.h"

namespace coppice::cart {

// What all the trees of one cross-validation start from.
struct WholeTable {
  WholeTable(const Problem& given, const Execution& execution);
  WholeTable(const WholeTable&) = delete;

  // All but those of count 0. Rows of no weight count towards a node's size, as they do in rpart.
  std::vector<Row> rows;
  std::vector<Sample> samples;
  double weight;
  double risk;
  Screen screen;
  Problem problem;  // the given one, with the screen
};

// Grows a tree without one fold, and finds the errors of its nodes on that fold. `grower` must be
// one for `whole.problem`.
FoldErrors fold_errors(const WholeTable& whole, FoldParts<Row> parts, Grower& grower,
                       Worker& worker);

struct FoldPredictions {
  std::vector<Row> rows;
  std::vector<double> counts;  // how much of each row was held out
  // For each row in turn, and for each cp in turn, the outputs of the node at which it ends. They
  // are NaN if the rows outside the fold have no weight.
  std::vector<double> outputs;
};

// What each fold's tree predicts for that fold, once pruned at each of `cps`. Only the first
// `n_outputs` of a node's outputs are kept.
std::vector<FoldPredictions> predict_held_out(const Problem& problem, const Folds& folds,
                                              Span<const double> cps, std::size_t n_outputs,
                                              const Execution& execution);

// The threads that are worth starting for a tree and its folds.
Execution sized_for_folds(const Execution& execution, const Problem& problem, const Folds& folds);

}  // namespace coppice::cart
