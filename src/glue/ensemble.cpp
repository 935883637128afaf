#include "glue/ensemble.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "ensemble/predict.h"
#include "glue/tree.h"

namespace coppice::glue {
namespace {

using ensemble::GrownTree;
using Rcpp::Named;

// Lays one part of all the trees end to end, and frees each tree's as it goes.
template <class Vector, class Item>
Vector join_parts(std::vector<GrownTree>& trees, std::vector<Item> GrownTree::*part) {
  std::size_t n_items = 0;
  for (const GrownTree& tree : trees) n_items += (tree.*part).size();
  require(n_items <= UINT32_MAX, "ntree");
  constexpr std::size_t kCellSize = sizeof(typename Vector::stored_type);
  constexpr std::size_t kWidth = sizeof(Item) / kCellSize;
  Vector joined(Rcpp::no_init(static_cast<R_xlen_t>(n_items * kWidth)));
  auto* next = joined.begin();
  for (GrownTree& tree : trees) {
    const std::vector<Item> items = std::move(tree.*part);
    if (!items.empty()) std::memcpy(next, items.data(), items.size() * sizeof(Item));
    next += items.size() * kWidth;
  }
  return joined;
}

// R's integers, taken as the 32-bit words that were stored in them.
template <class Item>
Span<const Item> words(SEXP list, const char* name) {
  const Span<const int> all = integers(list, name);
  return {reinterpret_cast<const Item*>(all.data()), all.size() * sizeof(int) / sizeof(Item)};
}

ensemble::GeneralTree pack_nodes(SEXP nodes, const Table& table, Span<const double> weights,
                                 bool spreads) {
  OrderedTree ordered = read_tree(nodes, table);
  require(weights.empty() || weights.size() == ordered.order.size(), "weight");
  return ensemble::pack(std::move(ordered.tree), ordered.order, weights, spreads);
}

ensemble::GeneralTree read_single_tree(SEXP model, const Table& table, std::size_t width) {
  const Span<const double> weights = reals(model, "weights");
  ensemble::GeneralTree tree =
      pack_nodes(field(model, "nodes"), table, weights, flag(model, "spreads"));
  const std::size_t n_leaves = tree.parts.n_leaves();
  require(weights.size() == n_leaves, "weight");
  const Span<const double> outputs = reals(model, "outputs", n_leaves * width);
  tree.parts.leaf_values.resize(outputs.size());
  for (std::size_t leaf = 0; leaf < n_leaves; ++leaf) {
    for (std::size_t k = 0; k < width; ++k) {
      tree.parts.leaf_values[leaf * width + k] = outputs[k * n_leaves + leaf];
    }
  }
  return tree;
}

ensemble::Link read_link(SEXP model, std::size_t width) {
  SEXP name = field(model, "link");
  require(TYPEOF(name) == STRSXP && Rf_xlength(name) == 1, "link");
  const auto& names = ensemble::kLinkNames;
  const std::size_t place =
      std::find(names.begin(), names.end(), CHAR(STRING_ELT(name, 0))) - names.begin();
  require(place < names.size(), "link");
  ensemble::Link link{static_cast<ensemble::LinkKind>(place), std::vector<double>(width, 1)};
  if (link.normalises()) {
    const Span<const double> weights = reals(model, "link_weights", width);
    link.weights.assign(weights.begin(), weights.end());
  }
  if (link.kind == ensemble::LinkKind::calibrate) {
    link.floor = real(model, "floor");
    link.power = real(model, "power");
  }
  return link;
}

}  // namespace

ensemble::Ensemble view_trees(SEXP trees, std::size_t width, bool is_sparse) {
  ensemble::Ensemble result(width, is_sparse);
  result.nodes = words<ensemble::PackedNode>(trees, "nodes");
  const Span<const int> n_leaves = integers(trees, "n_leaves");
  const Span<const int> n_listed = integers(trees, "n_listed", n_leaves.size());
  const Span<const int> n_mixed = integers(trees, "n_mixed", n_leaves.size());
  require(!n_leaves.empty() && result.nodes.size() <= UINT32_MAX, "trees");
  Pieces<ensemble::PackedNode> nodes(result.nodes, "nodes");
  Pieces<double> values(reals(trees, "leaf_values"), "leaf_values");
  Pieces<std::uint32_t> weights(words<std::uint32_t>(trees, "leaf_weights"), "leaf_weights");
  Pieces<std::uint32_t> lists(words<std::uint32_t>(trees, "level_lists"), "level_lists");
  Pieces<double> mixtures(reals(trees, "mixtures"), "mixtures");
  const bool has_outputs = Rf_isNull(field(trees, "output")) == FALSE;
  const int values_in_leaf = is_sparse || has_outputs ? 1 : static_cast<int>(width);
  const int most_leaves = INT32_MAX / values_in_leaf;
  require(std::all_of(n_leaves.begin(), n_leaves.end(),
                      [=](int n) { return n >= 1 && n <= most_leaves; }),
          "n_leaves");
  result.trees.reserve(n_leaves.size());
  for (std::size_t i = 0; i < n_leaves.size(); ++i) {
    result.trees.push_back({nodes.take(n_leaves[i] - 1), values.take(n_leaves[i] * values_in_leaf),
                            weights.take(n_leaves[i]), lists.take(n_listed[i]),
                            mixtures.take(n_mixed[i])});
  }
  if (has_outputs) {
    const std::vector<std::uint32_t> outputs = indices(trees, "output", width, n_leaves.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) result.trees[i].only_output = outputs[i];
  }
  return result;
}

Rcpp::List write_trees(std::vector<GrownTree>& trees) {
  const auto sizes = [&](auto part) {
    return each<int>(trees, [part](const GrownTree& tree) { return (tree.*part).size(); });
  };
  const std::vector<int> n_leaves = sizes(&GrownTree::leaf_weights);
  const std::vector<int> n_listed = sizes(&GrownTree::level_lists);
  const std::vector<int> n_mixed = sizes(&GrownTree::mixtures);
  return Rcpp::List::create(
      Named("n_leaves") = n_leaves, Named("n_listed") = n_listed, Named("n_mixed") = n_mixed,
      Named("nodes") = join_parts<Rcpp::IntegerVector>(trees, &GrownTree::nodes),
      Named("leaf_values") = join_parts<Rcpp::NumericVector>(trees, &GrownTree::leaf_values),
      Named("leaf_weights") = join_parts<Rcpp::IntegerVector>(trees, &GrownTree::leaf_weights),
      Named("level_lists") = join_parts<Rcpp::IntegerVector>(trees, &GrownTree::level_lists),
      Named("mixtures") = join_parts<Rcpp::NumericVector>(trees, &GrownTree::mixtures));
}

EnsembleFromR::EnsembleFromR(SEXP model, const Table& table) {
  const Span<const double> given_base = reals(model, "base", count(model, "width"));
  const std::size_t n_outputs = given_base.size();
  require(n_outputs > 0, "width");
  SEXP packed = field(model, "trees");
  if (Rf_isNull(packed) == TRUE) {
    single_ = read_single_tree(model, table, n_outputs);
    Ensemble::operator=(single_.view(n_outputs));
  } else {
    Ensemble::operator=(view_trees(packed, n_outputs, flag(model, "sparse")));
  }
  base.assign(given_base.begin(), given_base.end());
  const double factor = real(model, "scale");
  require(factor > 0 && std::isfinite(factor), "scale");
  scale = ensemble::Fraction::of(factor);
  link = read_link(model, n_outputs);
}

}  // namespace coppice::glue

using namespace coppice;

// A prediction for each row: a vector or, for classes or several outputs, a matrix.
Rcpp::NumericVector cpp_predict(SEXP model, SEXP table, SEXP execution) {
  const Table predictors = glue::read_table(table);
  const glue::EnsembleFromR trees(model, predictors);
  Rcpp::NumericVector scores =
      trees.width == 1 && !glue::flag(model, "classifies")
          ? Rcpp::NumericVector(Rcpp::no_init(static_cast<R_xlen_t>(predictors.n_rows)))
          : glue::new_matrix(predictors.n_rows, trees.width);
  ensemble::predict(trees, predictors, scores.begin(), glue::read_execution(execution));
  return scores;
}

// The predictions for a matrix with the sums of the leaves. `table` tells the kinds of the columns,
// and needs no rows.
Rcpp::NumericMatrix cpp_apply_link(SEXP model, SEXP table, const Rcpp::NumericMatrix& sums) {
  const glue::EnsembleFromR trees(model, glue::read_table(table));
  glue::require(static_cast<std::size_t>(sums.ncol()) == trees.width, "sums");
  Rcpp::NumericMatrix scores = Rcpp::clone(sums);
  for (int row = 0; row < sums.nrow(); ++row) {
    trees.link.apply(trees.base, trees.scale, scores.begin() + row, sums.nrow());
  }
  return scores;
}

// The row of the node table at which each row of the data ends.
Rcpp::IntegerVector cpp_route(SEXP tree, SEXP table, SEXP execution) {
  const Table predictors = glue::read_table(table);
  const ensemble::GeneralTree packed = glue::pack_nodes(tree, predictors, {}, false);
  Rcpp::IntegerVector ends(Rcpp::no_init(static_cast<R_xlen_t>(predictors.n_rows)));
  const Span<std::uint32_t> leaves(reinterpret_cast<std::uint32_t*>(ends.begin()),
                                   predictors.n_rows);
  ensemble::find_leaves(packed.view(1), predictors, leaves.data(), glue::read_execution(execution));
  for (std::uint32_t& leaf : leaves) ++leaf;
  return ends;
}

// For each row and tree, the tree's prediction or, with `numbers_nodes`, its leaf's place in
// preorder.
Rcpp::NumericVector cpp_predict_by_tree(SEXP model, SEXP table, bool numbers_nodes,
                                        SEXP execution) {
  const Table predictors = glue::read_table(table);
  const glue::EnsembleFromR trees(model, predictors);
  const bool classifies = glue::flag(model, "classifies");
  const Execution how = glue::read_execution(execution);
  const std::size_t n_rows = predictors.n_rows;
  Rcpp::NumericVector result = glue::new_matrix(n_rows, trees.trees.size());
  double* const cells = result.begin();
  const std::vector<std::uint32_t> leaves = ensemble::find_leaves(trees, predictors, how);
  run_tasks(how, trees.trees.size(), [&](std::size_t tree, Worker& /*worker*/) {
    const std::size_t first = tree * n_rows;
    if (numbers_nodes) {
      const std::vector<std::uint32_t> places =
          ensemble::leaf_places(trees, tree, predictors.columns.size());
      for (std::size_t i = first; i < first + n_rows; ++i) cells[i] = places[leaves[i]] + 1.0;
    } else {
      ensemble::TreePredictor predictor(trees, tree, classifies);
      for (std::size_t i = first; i < first + n_rows; ++i) cells[i] = predictor.at(leaves[i]);
    }
  });
  return result;
}

// One tree's shape and splits, with each node's training weight and outputs. `table` tells the
// kinds of the columns, and needs no rows.
Rcpp::List cpp_unpack_tree(SEXP model, SEXP table, int index) {
  const Table predictors = glue::read_table(table);
  const glue::EnsembleFromR trees(model, predictors);
  glue::require(index >= 1 && static_cast<std::size_t>(index) <= trees.trees.size(), "index");
  const std::vector<ensemble::ListedNode> nodes =
      ensemble::list_nodes(trees, index - 1, predictors.columns.size());
  const std::vector<double> outputs = ensemble::node_outputs(trees, index - 1, nodes);
  const Tree tree = ensemble::unpack(trees, nodes, predictors);
  const std::vector<NodeId> order = tree.preorder();
  std::vector<double> ordered_outputs;
  for (const NodeId id : order) {
    const double* const own = &outputs[id * trees.width];
    ordered_outputs.insert(ordered_outputs.end(), own, own + trees.width);
  }
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("tree") = glue::write_tree(tree, order),
      Named("weight") = glue::each<double>(order, [&](NodeId id) { return nodes[id].weight; }),
      Named("outputs") = glue::write_rows(ordered_outputs, trees.width));
}
