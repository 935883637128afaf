#include <algorithm>
#include <memory>
#include <vector>

#include "glue/folds.h"
#include "methods/cart/fit.h"
#include "methods/cart/fold_trees.h"
#include "methods/cart/user_method.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

// `response` has the functions that user_response() makes in R, which check what the user's give.
std::unique_ptr<cart::UserMethod> read_user_method(SEXP response, const Table& table) {
  const auto rows_of = [](Samples samples) {
    return each<int>(samples, [](const Sample& sample) { return sample.row + 1; });
  };
  const auto weights_of = [](Samples samples) {
    return each<double>(samples, [](const Sample& sample) { return sample.weight; });
  };
  const std::size_t n_outputs = count(response, "n_outputs");
  const auto evaluate = [=, ask = Rcpp::Function(field(response, "evaluate"))](Samples samples) {
    auto found = Rcpp::as<std::vector<double>>(ask(rows_of(samples), weights_of(samples)));
    require(n_outputs > 0 && found.size() == 1 + n_outputs, "eval");
    return found;
  };
  const auto split = [=, &table, ask = Rcpp::Function(field(response, "split"))](Variable variable,
                                                                                 Samples samples) {
    const Rcpp::RObject found = ask(variable + 1.0, rows_of(samples), weights_of(samples));
    const Column& x = table.columns[variable];
    const Span<const double> goodness =
        reals(found, "goodness", x.is_nominal() ? kAnySize : samples.size() - 1);
    const Span<const double> direction =
        reals(found, "direction", goodness.size() + x.is_nominal());
    const auto is_level = [&](double level) { return level >= 1 && level <= x.n_levels(); };
    require(!x.is_nominal() || std::all_of(direction.begin(), direction.end(), is_level), "split");
    return cart::UserScores{{goodness.begin(), goodness.end()},
                            {direction.begin(), direction.end()}};
  };
  return std::make_unique<cart::UserMethod>(cart::UserMethod{n_outputs, evaluate, split});
}

// The response, and what it may point into.
struct CartResponse {
  std::vector<std::uint32_t> labels;
  std::unique_ptr<cart::UserMethod> user;
  std::unique_ptr<cart::Response> model;
  SplitRules rules;
};

CartResponse read_response(SEXP response, const Table& table, Weights weights, Counts counts) {
  const std::size_t n_rows = table.n_rows;
  CartResponse result;
  if (!Rf_isNull(field(response, "evaluate"))) {
    result.user = read_user_method(response, table);
    result.model = cart::user_response(*result.user);
    return result;
  }
  result.rules.criterion = choice(response, "criterion", CriterionKind::squared_errors);
  if (result.rules.criterion == CriterionKind::squared_error) {
    result.model = cart::number_response(reals(response, "values", n_rows), weights);
  } else if (result.rules.criterion == CriterionKind::squared_errors) {
    const std::size_t n_responses = count(response, "n_responses");
    require(n_responses > 0, "n_responses");
    const Span<const double> values = reals(response, "values", n_rows * n_responses);
    result.model = cart::numbers_response(values, n_responses, weights);
    result.rules.responses = values.data();
    result.rules.n_responses = n_responses;
    result.rules.search_subsets_fully();
  } else if (result.rules.criterion == CriterionKind::poisson) {
    result.model =
        cart::rate_response(reals(response, "exposures", n_rows), reals(response, "events", n_rows),
                            weights, {real(response, "shrink"), flag(response, "compares_roots")});
  } else {
    const Span<const double> prior_ratios = reals(response, "prior_ratios");
    const std::size_t n_classes = prior_ratios.size();
    result.labels = indices(response, "labels", n_classes, n_rows);
    result.model = cart::class_response(result.labels, weights, prior_ratios,
                                        reals(response, "losses", n_classes * n_classes));
    result.rules.n_classes = n_classes;
    cart::choose_subset_search(result.labels, counts, result.rules);
  }
  return result;
}

cart::Control read_control(SEXP control) {
  return {row_count(control, "minsplit"),
          count(control, "maxdepth"),
          real(control, "cp"),
          count(control, "maxcompete"),
          count(control, "maxsurrogate"),
          choice(control, "usesurrogate", cart::MissingRule::surrogates_then_majority),
          count(control, "surrogatestyle") == 1};
}

// The arguments of a call from R, and all that its problem has a view of.
struct CartCall {
  CartCall(SEXP input, SEXP response, SEXP control, SEXP execution)
      : table(read_table(field(input, "table"))),
        weights(read_weights(input, table.n_rows)),
        counts(read_counts(input, table.n_rows)),
        how(read_execution(execution)),
        target(read_response(response, table, weights, counts)),
        folds(read_folds(control, table.n_rows, counts)),
        ranks(rank_table(table, how)),
        problem{table,         ranks,
                weights,       counts,
                *target.model, reals(control, "costs", ranks.size()),
                target.rules,  read_control(control)} {
    problem.user = target.user.get();
    if (problem.user != nullptr) how.threads = 1;
    problem.rules.min_rows = std::max<std::size_t>(1, row_count(control, "minbucket"));
    problem.rules.way = choice(control, "way", ScanWay::bound);
    Row row = 0;
    while (row < table.n_rows && !(weights[row] > 0 && counts[row] > 0)) ++row;
    require(row < table.n_rows && (counts.are_unit() || !weights.are_unit()), "weights");
  }
  CartCall(const CartCall&) = delete;

  Table table;
  Weights weights;
  Counts counts;
  Execution how;
  CartResponse target;
  Folds folds;
  RankedTable ranks;
  cart::Problem problem;
};

Rcpp::List write_nodes(const cart::Fit& fit, const std::vector<NodeId>& order) {
  const cart::GrownTree& grown = fit.grown;
  const std::size_t n_outputs = grown.response->n_outputs();
  Rcpp::NumericMatrix outputs(static_cast<int>(order.size()), static_cast<int>(n_outputs));
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t k = 0; k < n_outputs; ++k) outputs(i, k) = grown.outputs_of(order[i])[k];
  }
  const auto n_surrogates = [&](NodeId id) {
    return grown.tree[id].is_leaf() ? 0 : grown.records[id].surrogates.size();
  };
  return Rcpp::List::create(
      Named("n") = each<double>(order, [&](NodeId id) { return grown.records[id].n_rows; }),
      Named("weight") = each<double>(order, [&](NodeId id) { return grown.records[id].weight; }),
      Named("stop") = each<int>(order, [&](NodeId id) { return grown.records[id].stop; }),
      Named("risk") = each<double>(order, [&](NodeId id) { return grown.costs[id].risk; }),
      Named("complexity") =
          each<double>(order, [&](NodeId id) { return grown.costs[id].complexity; }),
      Named("default_branch") =
          each<int>(order, [&](NodeId id) { return grown.tree[id].default_branch + 1; }),
      Named("n_primaries") = each<int>(order, [&](NodeId id) { return fit.primaries[id].size(); }),
      Named("n_surrogates") = each<int>(order, n_surrogates), Named("outputs") = outputs);
}

// rpart's `csplit`: a row for each split on a factor, those on ordered factors last, in which 1 is
// left, 2 nowhere and 3 right. Sets each such split's `index` to its row.
Rcpp::IntegerMatrix write_level_sides(const std::vector<const cart::ScoredSplit*>& splits,
                                      const Table& table, std::vector<double>& index) {
  std::vector<std::size_t> rows;
  std::uint32_t n_columns = 0;
  for (const Scale scale : {Scale::nominal, Scale::ordered}) {
    const std::size_t n_before = rows.size();
    for (std::size_t i = 0; i < splits.size(); ++i) {
      if (table.columns[splits[i]->split.variable].scale() == scale) rows.push_back(i);
    }
    if (rows.size() == n_before) continue;
    for (const Column& x : table.columns) {
      if (x.is_nominal() || scale == Scale::ordered) n_columns = std::max(n_columns, x.n_levels());
    }
  }
  Rcpp::IntegerMatrix sides(static_cast<int>(rows.size()), static_cast<int>(n_columns));
  sides.fill(2);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Split& split = splits[rows[row]]->split;
    index[rows[row]] = static_cast<double>(row + 1);
    for (std::uint32_t level = 1; level <= table.columns[split.variable].n_levels(); ++level) {
      const Branch branch = split.branch_for(level);
      if (branch != kNoBranch) sides(row, level - 1) = branch == cart::kLeft ? 1 : 3;
    }
  }
  return sides;
}

Rcpp::List write_splits(const cart::Fit& fit, const std::vector<NodeId>& order,
                        const Table& table) {
  std::vector<const cart::ScoredSplit*> splits;
  for (const NodeId id : order) {
    if (fit.grown.tree[id].is_leaf()) continue;
    for (const auto& primary : fit.primaries[id]) splits.push_back(&primary);
    for (const auto& surrogate : fit.grown.records[id].surrogates) splits.push_back(&surrogate);
  }
  const auto ncat = [&](const auto* s) {
    const auto n_levels = static_cast<int>(table.columns[s->split.variable].n_levels());
    return n_levels > 0 ? n_levels : s->split.branches[0] == cart::kLeft ? -1 : 1;
  };
  std::vector<double> index = each<double>(
      splits, [](const auto* s) { return s->split.cuts.empty() ? 0 : s->split.cuts[0]; });
  const Rcpp::IntegerMatrix csplit = write_level_sides(splits, table, index);
  return Rcpp::List::create(
      Named("variable") = each<int>(splits, [](const auto* s) { return s->split.variable + 1; }),
      Named("count") = each<double>(splits, [](const auto* s) { return s->count; }),
      Named("ncat") = each<double>(splits, ncat),
      Named("score") = each<double>(splits, [](const auto* s) { return s->score; }),
      Named("index") = index,
      Named("adjusted") = each<double>(splits, [](const auto* s) { return s->adjusted; }),
      Named("margin") = each<double>(splits, [](const auto* s) { return s->split.margin; }),
      Named("csplit") = csplit);
}

Rcpp::List write_steps(const cart::Fit& fit) {
  return Rcpp::List::create(
      Named("complexity") = each<double>(fit.steps, [](auto step) { return step.complexity; }),
      Named("n_splits") = each<double>(fit.steps, [](auto step) { return step.n_splits; }),
      Named("risk") = each<double>(fit.steps, [](auto step) { return step.risk; }),
      Named("error") = each<double>(fit.errors, [](auto error) { return error.sum; }),
      Named("squares") = each<double>(fit.errors, [](auto error) { return error.squares; }));
}

// The row of the node table, from one, at which each training row ended.
Rcpp::IntegerVector write_where(const cart::Problem& problem, const cart::GrownTree& grown,
                                const std::vector<NodeId>& order) {
  Rcpp::IntegerVector where(static_cast<R_xlen_t>(problem.table.n_rows));
  cart::find_ends(problem, grown, order, {where.begin(), problem.table.n_rows});
  return where;
}

}  // namespace
}  // namespace coppice::glue

Rcpp::List cpp_cart(SEXP input, SEXP response, SEXP control, SEXP execution) {
  using namespace coppice;
  const glue::CartCall call(input, response, control, execution);
  const cart::Fit fit = cart::fit(call.problem, call.folds, call.how);

  const std::vector<NodeId> order = fit.grown.tree.preorder();
  return Rcpp::List::create(
      Rcpp::Named("nodes") = glue::write_nodes(fit, order),
      Rcpp::Named("splits") = glue::write_splits(fit, order, call.table),
      Rcpp::Named("steps") = glue::write_steps(fit),
      Rcpp::Named("where") = glue::write_where(call.problem, fit.grown, order),
      Rcpp::Named("root_saving") = fit.grown.root_saving);
}

// For each fold, its `rows` from 1, their `counts` in it, and their `outputs`: see FoldPredictions.
// `control` also has the `cps`, and says whether `all_outputs` are wanted or only the prediction.
Rcpp::List cpp_cart_held_out(SEXP input, SEXP response, SEXP control, SEXP execution) {
  using namespace coppice;
  const glue::CartCall call(input, response, control, execution);
  const std::size_t n_outputs =
      glue::flag(control, "all_outputs") ? call.problem.response.n_outputs() : 1;
  const std::vector<cart::FoldPredictions> folds = cart::predict_held_out(
      call.problem, call.folds, glue::reals(control, "cps"), n_outputs, call.how);

  Rcpp::List result(static_cast<R_xlen_t>(folds.size()));
  for (std::size_t i = 0; i < folds.size(); ++i) {
    result[static_cast<R_xlen_t>(i)] = Rcpp::List::create(
        Rcpp::Named("rows") = glue::each<int>(folds[i].rows, [](Row row) { return row + 1; }),
        Rcpp::Named("counts") = folds[i].counts, Rcpp::Named("outputs") = folds[i].outputs);
  }
  return result;
}
