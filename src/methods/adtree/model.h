// Alternating decision trees (Freund and Mason, 1999).
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/table.h"
#include "support/tasks.h"

namespace coppice::adtree {

// Prediction node 0 is the root, and rule r has the nodes 2r + 1 and 2r + 2 below it.
using PredictionNode = std::uint32_t;

// A row takes the first branch, the second, or neither.
using Side = std::uint8_t;
inline constexpr Side kNeither = 2;

struct Test {
  Variable variable = 0;
  bool is_level = false;  // whether it asks x == cut, and not x < cut
  double cut = 0;
  double margin = 0;  // as in Split

  Side side_for(double value) const {
    if (std::isnan(value)) return kNeither;
    return is_level ? value != cut : value >= cut;
  }
};

// A splitter node and its two prediction nodes.
struct Rule {
  PredictionNode parent = 0;
  Test test;
  double values[3] = {0, 0, 0};  // by side
};

struct Model {
  double root = 0;
  std::vector<Rule> rules;          // parents first
  std::vector<std::size_t> n_rows;  // that reached each prediction node in training
};

// Adds each row's score to `scores`. With `by_rule`, `scores` is a matrix stored by column, in
// which the first column gets the root's part of each score, and each further column a rule's part.
void add_scores(const Model& model, const Table& table, bool by_rule, double* scores,
                const Execution& execution);

}  // namespace coppice::adtree
