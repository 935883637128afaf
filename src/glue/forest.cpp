#include "glue/forest.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ensemble/unpack.h"
#include "ensemble/walk.h"
#include "methods/forest/predict.h"
#include "methods/forest/quantiles.h"

namespace coppice::glue {
namespace {

using forest::GrownTree;
using Rcpp::Named;

// R's integers, taken as the 32-bit words that were stored in them.
template <class Item>
Span<const Item> words(SEXP list, const char* name) {
  const Span<const int> all = integers(list, name);
  return {reinterpret_cast<const Item*>(all.data()), all.size() * sizeof(int) / sizeof(Item)};
}

// Lays one part of all the trees end to end, and frees each tree's as it goes.
template <class Vector, class Item>
Vector join(std::vector<GrownTree>& trees, std::vector<Item> GrownTree::*part) {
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

Rcpp::List write_trees(std::vector<GrownTree>& trees) {
  const auto sizes = [&](auto part) {
    return each<int>(trees, [part](const GrownTree& tree) { return (tree.*part).size(); });
  };
  const std::vector<int> n_leaves = sizes(&GrownTree::leaf_values);
  const std::vector<int> n_listed = sizes(&GrownTree::level_lists);
  const std::vector<int> n_mixed = sizes(&GrownTree::mixtures);
  return Rcpp::List::create(
      Named("n_leaves") = n_leaves, Named("n_listed") = n_listed, Named("n_mixed") = n_mixed,
      Named("nodes") = join<Rcpp::IntegerVector>(trees, &GrownTree::nodes),
      Named("leaf_values") = join<Rcpp::NumericVector>(trees, &GrownTree::leaf_values),
      Named("leaf_weights") = join<Rcpp::IntegerVector>(trees, &GrownTree::leaf_weights),
      Named("level_lists") = join<Rcpp::IntegerVector>(trees, &GrownTree::level_lists),
      Named("mixtures") = join<Rcpp::NumericVector>(trees, &GrownTree::mixtures));
}

forest::SamplingPlan read_plan(SEXP sampling, std::size_t n_rows) {
  forest::SamplingPlan plan{n_rows, {}, {}, flag(sampling, "replace")};
  if (!Rf_isNull(field(sampling, "groups"))) {
    plan.unit_of_row = indices(sampling, "groups", n_rows, n_rows);
  }
  for (const int size : integers(sampling, "sizes")) {
    require(size >= 0, "sizes");
    plan.strata.push_back({{}, static_cast<std::size_t>(size)});
  }
  const Span<const int> strata = integers(sampling, "strata");
  require(strata.size() <= n_rows, "strata");
  for (std::uint32_t unit = 0; unit < strata.size(); ++unit) {
    require(strata[unit] >= 0 && static_cast<std::size_t>(strata[unit]) <= plan.strata.size(),
            "strata");
    if (strata[unit] > 0) plan.strata[strata[unit] - 1].units.push_back(unit);
  }
  std::size_t n_draws = 0;
  for (const auto& stratum : plan.strata) {
    const std::size_t least_units = plan.replaces ? stratum.n_draws > 0 : stratum.n_draws;
    require(stratum.units.size() >= least_units, "sizes");
    n_draws += stratum.n_draws;
  }
  require(n_draws > 0, "sizes");
  return plan;
}

Rcpp::NumericVector new_matrix(std::size_t n_rows, std::size_t n_columns) {
  Rcpp::NumericVector matrix(Rcpp::no_init(static_cast<R_xlen_t>(n_rows * n_columns)));
  matrix.attr("dim") = Rcpp::Dimension(n_rows, n_columns);
  return matrix;
}

Rcpp::List write_out_of_bag(const forest::Forest& forest, const ForestData& data,
                            const forest::OutOfBag& out_of_bag, const Execution& execution) {
  Rcpp::NumericVector scores = new_matrix(data.table.n_rows, forest.n_outputs());
  Rcpp::IntegerVector n_votes(static_cast<R_xlen_t>(data.table.n_rows));
  const std::vector<double> errors = forest::predict_out_of_bag(
      forest, data.table, data.response, out_of_bag, scores.begin(), n_votes.begin(), execution);
  return Rcpp::List::create(Named("scores") = scores, Named("n_votes") = n_votes,
                            Named("errors") = errors);
}

forest::Forest view_trees(SEXP trees, Span<const double> class_ratios) {
  forest::Forest result{
      {}, words<forest::PackedNode>(trees, "nodes"), class_ratios.size(), class_ratios};
  const Span<const int> n_leaves = integers(trees, "n_leaves");
  const Span<const int> n_listed = integers(trees, "n_listed", n_leaves.size());
  const Span<const int> n_mixed = integers(trees, "n_mixed", n_leaves.size());
  require(!n_leaves.empty() && result.nodes.size() <= UINT32_MAX, "trees");
  Pieces<forest::PackedNode> nodes(result.nodes, "nodes");
  Pieces<double> values(reals(trees, "leaf_values"), "leaf_values");
  Pieces<std::uint32_t> weights(words<std::uint32_t>(trees, "leaf_weights"), "leaf_weights");
  Pieces<std::uint32_t> lists(words<std::uint32_t>(trees, "level_lists"), "level_lists");
  Pieces<double> mixtures(reals(trees, "mixtures"), "mixtures");
  result.trees.reserve(n_leaves.size());
  for (std::size_t i = 0; i < n_leaves.size(); ++i) {
    require(n_leaves[i] >= 1, "n_leaves");
    result.trees.push_back({nodes.take(n_leaves[i] - 1), values.take(n_leaves[i]),
                            weights.take(n_leaves[i]), lists.take(n_listed[i]),
                            mixtures.take(n_mixed[i])});
  }
  return result;
}

}  // namespace

forest::Forest read_forest(SEXP trees) { return view_trees(trees, reals(trees, "class_ratios")); }

std::vector<forest::TreeSeed> read_seeds(SEXP trees, std::size_t n_trees) {
  const Span<const int> seeds = integers(trees, "seeds", n_trees);
  const Span<const int> numbers = integers(trees, "numbers", seeds.size());
  std::vector<forest::TreeSeed> result;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    result.push_back(
        {static_cast<std::uint32_t>(seeds[i]), static_cast<std::uint32_t>(numbers[i])});
  }
  return result;
}

ForestData read_forest_data(SEXP training, SEXP trees) {
  Table table = read_table(field(training, "table"));
  const std::size_t n_rows = table.n_rows;
  require(table.columns.size() <= forest::PackedNode::kMostVariables, "table");
  const Span<const double> ratios = reals(trees, "class_ratios");
  const Span<const double> values = reals(training, "values", n_rows);
  const auto is_valid = [&](double value) {
    return ratios.empty() ? std::isfinite(value)
                          : value >= 0 && value < static_cast<double>(ratios.size());
  };
  require(std::all_of(values.begin(), values.end(), is_valid), "y");
  return {std::move(table),
          {values, read_weights(training, n_rows), ratios.size(), ratios},
          read_plan(field(training, "sampling"), n_rows)};
}

}  // namespace coppice::glue

using namespace coppice;

// `wanted` has the trees' seeds and the class ratios, and gets the rest of them here.
Rcpp::List cpp_grow_forest(SEXP training, SEXP wanted, SEXP control, SEXP execution) {
  const glue::ForestData data = glue::read_forest_data(training, wanted);
  const std::vector<forest::TreeSeed> seeds = glue::read_seeds(wanted);
  const Execution how = glue::read_execution(execution);
  const forest::Control settings{std::min(glue::count(control, "mtry"), data.table.columns.size()),
                                 glue::count(control, "nodesize"),
                                 std::max<std::size_t>(1, glue::count(control, "minbucket")),
                                 glue::count(control, "maxdepth"),
                                 glue::count(control, "maxnodes"),
                                 glue::choice(control, "way", ScanWay::bound)};

  forest::OutOfBag out_of_bag(seeds.size(), data.table.n_rows);
  std::vector<forest::GrownTree> grown =
      forest::grow_trees(data.table, data.response, data.plan, settings, seeds, out_of_bag, how);
  const Rcpp::List trees = glue::write_trees(grown);
  const forest::Forest packed = glue::view_trees(trees, data.response.class_ratios);
  return Rcpp::List::create(
      Rcpp::Named("trees") = trees,
      Rcpp::Named("out_of_bag") = glue::write_out_of_bag(packed, data, out_of_bag, how));
}

Rcpp::List cpp_forest_out_of_bag(SEXP trees, SEXP training, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const Execution how = glue::read_execution(execution);
  const forest::OutOfBag out_of_bag(data.plan, glue::read_seeds(trees, packed.trees.size()), how);
  return glue::write_out_of_bag(packed, data, out_of_bag, how);
}

// How often each row was drawn for each tree.
Rcpp::IntegerMatrix cpp_forest_bags(SEXP trees, SEXP sampling, int n_rows) {
  glue::require(n_rows > 0, "n_rows");
  const forest::SamplingPlan plan = glue::read_plan(sampling, n_rows);
  const std::vector<forest::TreeSeed> seeds = glue::read_seeds(trees);
  Rcpp::IntegerMatrix counts(Rcpp::no_init(n_rows, static_cast<int>(seeds.size())));
  forest::Bag bag;
  for (std::size_t tree = 0; tree < seeds.size(); ++tree) {
    Random random = seeds[tree].random();
    bag.draw(plan, random);
    int* const column = counts.begin() + tree * plan.n_rows;
    for (std::size_t row = 0; row < plan.n_rows; ++row) column[row] = static_cast<int>(bag[row]);
    Rcpp::checkUserInterrupt();
  }
  return counts;
}

Rcpp::NumericVector cpp_forest_scores(SEXP trees, SEXP table, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const Table predictors = glue::read_table(table);
  Rcpp::NumericVector scores = glue::new_matrix(predictors.n_rows, packed.n_outputs());
  forest::predict(packed, predictors, scores.begin(), glue::read_execution(execution));
  return scores;
}

// For each row and tree, the tree's prediction or, with `numbers_nodes`, its leaf's place in
// preorder.
Rcpp::NumericVector cpp_forest_leaves(SEXP trees, SEXP table, bool numbers_nodes, SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const Table predictors = glue::read_table(table);
  const Execution how = glue::read_execution(execution);
  const std::size_t n_rows = predictors.n_rows;
  Rcpp::NumericVector result = glue::new_matrix(n_rows, packed.trees.size());
  double* const cells = result.begin();
  const std::vector<std::uint32_t> leaves = forest::find_leaves(packed, predictors, how);
  run_tasks(how, packed.trees.size(), [&](std::size_t index, Worker& /*worker*/) {
    const forest::PackedTree& tree = packed.trees[index];
    const std::vector<std::uint32_t> places =
        numbers_nodes ? forest::leaf_places(tree) : std::vector<std::uint32_t>();
    for (std::size_t i = index * n_rows; i < (index + 1) * n_rows; ++i) {
      cells[i] = numbers_nodes ? places[leaves[i]] + 1.0
                               : forest::leaf_prediction(packed, tree, leaves[i]);
    }
  });
  return result;
}

// `probabilities` ascend. With `calibrates`, each is first replaced by the level that the training
// rows' responses fall below that often, out of bag.
Rcpp::NumericVector cpp_forest_quantiles(SEXP trees, SEXP training, SEXP table,
                                         std::vector<double> probabilities, bool calibrates,
                                         SEXP execution) {
  const forest::Forest packed = glue::read_forest(trees);
  const glue::ForestData data = glue::read_forest_data(training, trees);
  const Table predictors = glue::read_table(table);
  const Execution how = glue::read_execution(execution);
  const forest::QuantileForest distributions(packed, data.table, data.response, data.plan,
                                             glue::read_seeds(trees, packed.trees.size()), how);
  if (calibrates) distributions.calibrate(probabilities, data.response.weights, how);
  Rcpp::NumericVector quantiles = glue::new_matrix(predictors.n_rows, probabilities.size());
  distributions.predict(predictors, probabilities, quantiles.begin(), how);
  return quantiles;
}

// `table` tells the kinds of the columns, and needs no rows.
Rcpp::List cpp_forest_tree(SEXP trees, SEXP table, int index) {
  const forest::Forest packed = glue::read_forest(trees);
  glue::require(index >= 1 && static_cast<std::size_t>(index) <= packed.trees.size(), "index");
  const forest::UnpackedTree unpacked = forest::unpack(packed, index - 1, glue::read_table(table));
  const std::vector<NodeId> order = unpacked.tree.preorder();
  std::vector<double> outputs;
  for (const NodeId id : order) {
    const double* const own = &unpacked.outputs[id * packed.n_outputs()];
    outputs.insert(outputs.end(), own, own + packed.n_outputs());
  }
  return Rcpp::List::create(Rcpp::Named("tree") = glue::write_tree(unpacked.tree, order),
                            Rcpp::Named("weight") = glue::each<double>(
                                order, [&](NodeId id) { return unpacked.weights[id]; }),
                            Rcpp::Named("outputs") = glue::write_rows(outputs, packed.n_outputs()));
}

// Rows, from one, drawn with replacement by the core's generator.
std::vector<int> cpp_draw_rows(int n_rows, int seed, int stream) {
  glue::require(n_rows > 0, "n_rows");
  Random random(seed, ~static_cast<std::uint64_t>(stream));
  std::vector<int> rows(n_rows);
  for (int& row : rows) row = static_cast<int>(random.below(n_rows)) + 1;
  return rows;
}

// A checksum of a table's values, by which a forest knows its training rows again.
double cpp_fingerprint(SEXP table) {
  const Table predictors = glue::read_table(table);
  std::uint64_t hash = predictors.n_rows;
  for (const Column& x : predictors.columns) {
    for (std::size_t row = 0; row < predictors.n_rows; ++row) {
      const std::uint64_t bits =
          std::isnan(x[row]) ? 1 : forest::bit_cast<std::uint64_t>(x[row] + 0.0);
      hash = (hash << 5 | hash >> 59) + (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U + (hash >> 17);
    }
  }
  return static_cast<double>((hash ^ hash << 29) >> 11);
}
