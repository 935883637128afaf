#include <algorithm>
#include <cmath>
#include <utility>

#include "glue.h"

namespace coppice::glue {
namespace {

constexpr std::size_t kRowsInBlock = 8192;

// Hands out consecutive pieces of a vector.
template <class T>
class Pieces {
 public:
  Pieces(Span<const T> all, const char* name) : rest_(all), name_(name) {}

  Span<const T> take(int size) {
    require(size >= 0 && static_cast<std::size_t>(size) <= rest_.size(), name_);
    const Span<const T> piece = rest_.first(size);
    rest_ = rest_.from(size);
    return piece;
  }
  T next() { return take(1)[0]; }

 private:
  Span<const T> rest_;
  const char* name_;
};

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
  std::vector<NodeId> next_child(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    if (i > 0) result.order[i] = next_child[parents[i] - 1]++;
    if (n_children[i] > 0) next_child[i] = result.tree.add_children(result.order[i], n_children[i]);
  }
  return result;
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

  for (std::size_t i = 0; i < result.order.size(); ++i) {
    Node& node = result.tree[result.order[i]];
    node.default_branch = node.is_leaf() ? kNoBranch : read_branch(defaults[i], node);
    for (const Variable variable : variables.take(n_splits[i])) {
      const Span<const double> own_cuts = cuts.take(n_cuts.next());
      require(
          std::none_of(own_cuts.begin(), own_cuts.end(), [](double x) { return std::isnan(x); }),
          "cuts");
      const Column& x = table.columns[variable];
      require(!own_cuts.empty() || x.scale() != Scale::numeric, "cuts");
      Split split{variable, {own_cuts.begin(), own_cuts.end()}, {}};
      const std::size_t n_bins = own_cuts.empty() ? x.n_levels() : own_cuts.size() + 1;
      for (const int code : branches.take(static_cast<int>(n_bins))) {
        split.branches.push_back(read_branch(code, node));
      }
      node.splits.push_back(std::move(split));
    }
  }
  return result;
}

}  // namespace coppice::glue

// The row of the node table at which each row of the data ends.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_route(SEXP tree, SEXP table, SEXP execution) {
  using namespace coppice;
  const Table predictors = glue::read_table(table);
  const glue::OrderedTree ordered = glue::read_tree(tree, predictors);
  std::vector<int> row_of_node(ordered.order.size());
  for (std::size_t i = 0; i < ordered.order.size(); ++i) {
    row_of_node[ordered.order[i]] = static_cast<int>(i + 1);
  }
  Rcpp::IntegerVector result(Rcpp::no_init(static_cast<R_xlen_t>(predictors.n_rows)));
  int* const ends = result.begin();
  run_blocks(glue::read_execution(execution), predictors.n_rows, glue::kRowsInBlock,
             [&](std::size_t first, std::size_t end, Worker& /*worker*/) {
               for (std::size_t row = first; row < end; ++row) {
                 ends[row] = row_of_node[ordered.tree.route(predictors, row)];
               }
             });
  return result;
}

// The parent (0 for the root), branch and depth of each node of a tree listed in preorder.
// [[Rcpp::export(rng = false)]]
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
