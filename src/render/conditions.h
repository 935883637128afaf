// What each branch of a tree asks of a row. Printed trees, plots, rules and SQL are written from
// it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "support/span.h"
#include "tree/tree.h"

namespace coppice {

// The condition under which a node's primary split sends a row to one of its children.
struct Condition {
  Variable variable = 0;
  // Which split that is, from 0, when the splits of all the nodes are listed in order.
  std::size_t split = 0;
  // For a split by cuts, the condition is lower <= x < upper. An open end has no value.
  std::optional<double> lower, upper;
  // For a split by levels, the codes, from 1, that can reach the child.
  std::vector<int> levels;
  // False if no observed value takes the branch, as when it is there only for missing values.
  bool has_bins = false;
};

// The condition that leads to each node, by node id. The root's is left blank. `order` lists every
// node, parents before children. `takes_missing` says by node id whether the branch into the node
// also takes the rows that lack the variable.
std::vector<Condition> find_conditions(const Tree& tree, Span<const NodeId> order,
                                       const std::vector<bool>& takes_missing);

}  // namespace coppice
