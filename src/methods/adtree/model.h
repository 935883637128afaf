// Alternating decision trees (Freund and Mason, 1999).
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/table.h"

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

// Calls add(rule, row, value) with what each rule adds to each of the rows first, ..., end - 1.
template <class Add>
void apply_rules(const Model& model, const Table& table, std::size_t first, std::size_t end,
                 Add add) {
  const std::size_t n_rows = end - first;
  // The root counts as the second side of a rule that comes before all others.
  std::vector<Side> sides((model.rules.size() + 1) * n_rows, 1);
  for (std::size_t r = 0; r < model.rules.size(); ++r) {
    const Rule& rule = model.rules[r];
    const Column& x = table.columns[rule.test.variable];
    const Side* const above = &sides[(rule.parent + 1) / 2 * n_rows];
    const Side needed = (rule.parent + 1) % 2;
    Side* const own = &sides[(r + 1) * n_rows];
    for (std::size_t i = 0; i < n_rows; ++i) {
      const Side side = rule.test.side_for(x[first + i]);
      own[i] = above[i] == needed ? side : kNeither;
      add(r, first + i, rule.values[own[i]]);
    }
  }
}

}  // namespace coppice::adtree
