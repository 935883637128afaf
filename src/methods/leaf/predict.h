// What a fitted model tree says about rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "methods/leaf/problem.h"
#include "support/tasks.h"
#include "tree/summaries.h"

namespace coppice::leaf {

// The mean or the classes of the samples that reach each node. A row that a split cannot place
// stops there, as it did when the tree was grown. The predictors are read from `table`.
NodeSummaries summarise_nodes(const Tree& tree, const Table& table, const Problem& problem,
                              const Execution& execution);

struct NodeModels {
  Span<const LeafModel> by_node;
  Span<const Coding> codings;  // by variable
  std::size_t n_classes;       // 0 for numbers
};

// Evaluates for each row the model of the node where it ends, which `ends` gives. `scores` is a
// matrix stored by column. It gets one column of numbers, or one of probabilities for each class.
void predict(const NodeModels& models, const Table& table, Span<const std::uint32_t> ends,
             double* scores, const Execution& execution);

}  // namespace coppice::leaf
