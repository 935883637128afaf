// Converts single trees between the core's form and R's node table.
#pragma once

#include <cstddef>
#include <vector>

#include "glue/glue.h"
#include "tree/summaries.h"
#include "tree/tree.h"

namespace coppice::glue {

// A tree in R's form, which R/tree-table.R describes. Row i there is the node order[i] here.
struct OrderedTree {
  Tree tree;
  std::vector<NodeId> order;

  // The row of each node.
  std::vector<std::size_t> rows() const {
    std::vector<std::size_t> rows(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) rows[order[i]] = i;
    return rows;
  }
};
OrderedTree read_tree(SEXP tree, const Table& table);

// The shape and splits of the nodes in `order`, which is tree.preorder().
Rcpp::List write_tree(const Tree& tree, const std::vector<NodeId>& order);

// A list of the `tree` and its `summaries`, from which new_node_table() in R makes a node table.
// The method's `own` results follow them, under their names.
Rcpp::List write_fitted_tree(const Tree& tree, const NodeSummaries& summaries,
                             const std::vector<NodeId>& order, const Rcpp::List& own);

// The fields of the node table that describe splits.
Rcpp::List write_split_fields(const std::vector<const Split*>& splits);

}  // namespace coppice::glue
