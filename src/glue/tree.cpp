#include "glue/tree.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace coppice::glue {
namespace {

Branch read_branch(int code, const Node& node) {
  require(code >= 0 && static_cast<std::uint32_t>(code) <= node.n_children, "branches");
  return code - 1;
}

OrderedTree read_shape(Span<const int> parents) {
  require(!parents.empty(), "parent");
  std::vector<std::uint32_t> n_children(parents.size());
  for (std::size_t i = 1; i < parents.size(); ++i) {
    require(parents[i] >= 1 && static_cast<std::size_t>(parents[i]) <= i, "parent");
    ++n_children[parents[i] - 1];
  }
  OrderedTree result{{}, std::vector<NodeId>(parents.size())};
  result.tree.reserve(parents.size());
  std::vector<NodeId> next_child(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    if (i > 0) result.order[i] = next_child[parents[i] - 1]++;
    if (n_children[i] > 0) next_child[i] = result.tree.add_children(result.order[i], n_children[i]);
  }
  return result;
}

Rcpp::List write_summaries(const NodeSummaries& summaries, const std::vector<NodeId>& order) {
  std::vector<double> outputs;
  for (const NodeId id : order) {
    const Span<const double> own = summaries.outputs(id);
    outputs.insert(outputs.end(), own.begin(), own.end());
  }
  const auto n_rows = [&](NodeId id) { return summaries[id].n_rows; };
  // Counts can take the sizes beyond R's integers.
  const Rcpp::RObject sizes = n_rows(0) > INT32_MAX ? Rcpp::wrap(each<double>(order, n_rows))
                                                    : Rcpp::wrap(each<int>(order, n_rows));
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("n") = sizes,
      Named("weight") = each<double>(order, [&](NodeId id) { return summaries[id].weight; }),
      Named("risk") = each<double>(order, [&](NodeId id) { return summaries[id].risk; }),
      Named("value") = each<double>(order, [&](NodeId id) { return summaries[id].value; }),
      Named("outputs") = write_rows(outputs, summaries.n_outputs()));
}

}  // namespace

OrderedTree read_tree(SEXP tree, const Table& table) {
  OrderedTree result = read_shape(integers(tree, "parent"));
  const Span<const int> defaults = integers(tree, "default_branch", result.order.size());
  const Span<const int> n_splits = integers(tree, "n_splits", result.order.size());
  const std::vector<Variable> all_variables = indices(tree, "variable", table.columns.size());
  Pieces<Variable> variables(all_variables, "variable");
  Pieces<int> n_cuts(integers(tree, "n_cuts"), "n_cuts");
  Pieces<double> cuts(reals(tree, "cuts"), "cuts");
  Pieces<int> branches(integers(tree, "branches"), "branches");
  // Most trees have no inclusive cuts, and then need not say so.
  SEXP inclusive = field(tree, "inclusive");
  const bool has_inclusive = TYPEOF(inclusive) == LGLSXP || TYPEOF(inclusive) == INTSXP;
  require(!has_inclusive || static_cast<std::size_t>(Rf_xlength(inclusive)) >= all_variables.size(),
          "inclusive");
  const int* next_inclusive = has_inclusive ? INTEGER(inclusive) : nullptr;

  for (std::size_t i = 0; i < result.order.size(); ++i) {
    Node& node = result.tree[result.order[i]];
    node.default_branch = node.is_leaf() ? kNoBranch : read_branch(defaults[i], node);
    const Span<const Variable> own_variables = variables.take(n_splits[i]);
    node.splits.reserve(own_variables.size());
    for (const Variable variable : own_variables) {
      const Span<const double> own_cuts = cuts.take(n_cuts.next());
      require(
          std::none_of(own_cuts.begin(), own_cuts.end(), [](double x) { return std::isnan(x); }),
          "cuts");
      const Column& x = table.columns[variable];
      require(!own_cuts.empty() || x.scale() != Scale::numeric, "cuts");
      Split split{variable, {own_cuts.begin(), own_cuts.end()}, {}};
      split.is_inclusive = has_inclusive && *next_inclusive++ == 1;
      const std::size_t n_bins = own_cuts.empty() ? x.n_levels() : own_cuts.size() + 1;
      split.branches = each<Branch>(branches.take(static_cast<int>(n_bins)),
                                    [&](int code) { return read_branch(code, node); });
      node.splits.push_back(std::move(split));
    }
  }
  return result;
}

Rcpp::List write_split_fields(const std::vector<const Split*>& splits) {
  std::vector<double> cuts;
  std::vector<int> branches;
  for (const Split* split : splits) {
    cuts.insert(cuts.end(), split->cuts.begin(), split->cuts.end());
    for (const Branch branch : split->branches) branches.push_back(branch + 1);
  }
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("variable") = each<int>(splits, [](const Split* x) { return x->variable + 1; }),
      Named("n_cuts") = each<int>(splits, [](const Split* x) { return x->cuts.size(); }),
      Named("margin") = each<double>(splits, [](const Split* x) { return x->margin; }),
      Named("inclusive") = each<bool>(splits, [](const Split* x) { return x->is_inclusive; }),
      Named("cuts") = cuts, Named("branches") = branches);
}

Rcpp::List write_tree(const Tree& tree, const std::vector<NodeId>& order) {
  std::vector<const Split*> splits;
  for (const NodeId id : order) {
    for (const Split& split : tree[id].splits) splits.push_back(&split);
  }
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("n_children") = each<int>(order, [&](NodeId id) { return tree[id].n_children; }),
      Named("n_splits") = each<int>(order, [&](NodeId id) { return tree[id].splits.size(); }),
      Named("default_branch") =
          each<int>(order, [&](NodeId id) { return tree[id].default_branch + 1; }),
      Named("splits") = write_split_fields(splits));
}

Rcpp::List write_fitted_tree(const Tree& tree, const NodeSummaries& summaries,
                             const std::vector<NodeId>& order, const Rcpp::List& own) {
  Rcpp::List all = Rcpp::List::create(Rcpp::Named("tree") = write_tree(tree, order),
                                      Rcpp::Named("summaries") = write_summaries(summaries, order));
  SEXP names = Rf_getAttrib(own, R_NamesSymbol);
  for (R_xlen_t i = 0; i < own.size(); ++i) {
    all.push_back(VECTOR_ELT(own, i), CHAR(STRING_ELT(names, i)));
  }
  return all;
}

}  // namespace coppice::glue

// The summaries of a tree's nodes, from these training rows.
Rcpp::List cpp_summarise(SEXP tree, SEXP input, SEXP response, SEXP execution) {
  using namespace coppice;
  glue::Training training = glue::read_training(input, response);
  const glue::OrderedTree ordered = glue::read_tree(tree, training.table);
  NodeSummaries summaries(training.n_classes);
  run_tasks(glue::read_execution(execution), 1, [&](std::size_t /*task*/, Worker& worker) {
    summaries.fill(ordered.tree, training.table, training.samples, worker,
                   {true, 0, training.cases});
  });
  return glue::write_summaries(summaries, ordered.order);
}

// The doubles just above, or just below, these: see `inclusive` in R/tree-table.R.
std::vector<double> cpp_adjacent(const std::vector<double>& values, bool above) {
  return coppice::glue::each<double>(values, above ? coppice::cut_above : coppice::threshold_below);
}

// The parent (0 for the root), branch and depth of each node of a tree listed in preorder.
Rcpp::List cpp_preorder_shape(const std::vector<int>& n_children) {
  const std::size_t n_nodes = n_children.size();
  std::vector<int> parent(n_nodes);
  std::vector<int> branch(n_nodes);
  std::vector<int> depth(n_nodes);
  std::vector<int> n_seen(n_nodes);
  std::vector<int> unfinished;
  for (std::size_t i = 0; i < n_nodes; ++i) {
    coppice::glue::require(n_children[i] >= 0 && unfinished.empty() == (i == 0), "nodes");
    if (i > 0) {
      const int above = unfinished.back();
      parent[i] = above + 1;
      branch[i] = ++n_seen[above];
      depth[i] = depth[above] + 1;
      if (n_seen[above] == n_children[above]) unfinished.pop_back();
    }
    if (n_children[i] > 0) unfinished.push_back(static_cast<int>(i));
  }
  coppice::glue::require(n_nodes > 0 && unfinished.empty(), "nodes");
  return Rcpp::List::create(Rcpp::Named("parent") = parent, Rcpp::Named("branch") = branch,
                            Rcpp::Named("depth") = depth);
}
